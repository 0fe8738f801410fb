package pgwire

import "golang.org/x/sys/unix"

// peerIs reports whether the other end of a Unix socket was opened by a user.
func peerIs(fd, uid int) bool {
	peer, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	return err == nil && int(peer.Uid) == uid
}

// hungUp reports whether the other end has closed, even if its last bytes are unread.
func hungUp(fd int) bool {
	n, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLRDHUP}}, 0)
	return err == nil && n > 0
}
