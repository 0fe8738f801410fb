package pgwire

import "golang.org/x/sys/unix"

// peerIs reports whether the other end of a Unix socket was opened by a user.
func peerIs(fd, uid int) bool {
	peer, err := unix.GetsockoptXucred(fd, unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
	return err == nil && int(peer.Uid) == uid
}

// hungUp reports whether the other end has closed, even if its last bytes are unread.
func hungUp(fd int) bool {
	fds := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
	_, err := unix.Poll(fds, 0)
	return err == nil && fds[0].Revents&(unix.POLLHUP|unix.POLLERR) != 0
}
