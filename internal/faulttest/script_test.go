package faulttest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/engine"
)

// recover opens the database, in as many attempts as mishaps make it take.
func (l *life) recover() *round {
	for l.watchdog.Reset(patience); l.err() == nil; {
		r := &round{life: l, disk: l.disk}
		if l.rand.IntN(5) < 2 {
			if r.open() {
				return r
			}
			continue
		}
		s := r.arm(pick(l.rand, powerCut, powerCut, powerCut, kill, fault, fault, fault, fullDisk), inRecovery, 15)
		opened := r.open()
		s.relent()
		r.countFullDisk(s)
		// Work in the background may not have heard of its fault yet.
		if opened && r.going() && (!l.parallel || !s.hasStruck()) {
			return r
		}
		if opened {
			r.abandon()
		}
		r.end(s)
	}
	return nil
}

// play has the clients work through a mishap, and ends the process.
func (r *round) play() {
	if r.rand.IntN(3) == 0 {
		// Verifying has opened every table, and the mishap should strike that too.
		r.abandon()
		r.life.disk = r.disk.Restart()
		if r = r.recover(); r == nil {
			return
		}
	}
	if !r.parallel && r.rand.IntN(3) == 0 {
		r.pinch()
	}
	transactions := pick(r.rand, 1, 2, 3, 3, 5, 5, 8, 20)
	s := r.arm(pick(r.rand, powerCut, powerCut, powerCut, kill, fault, fault, fault, fullDisk), atWork, 15*transactions)
	r.work(transactions)
	r.conclude(s)
}

// conclude ends the process, in one way or another.
func (r *round) conclude(s *saboteur) {
	if r.going() && r.rand.IntN(3) == 0 {
		r.close() // the mishap may yet strike
		r.countFullDisk(s)
		s.relent()
		r.end(s)
		return
	}
	if s.relent(); r.going() && s.hasStruck() {
		r.carryOn()
	}
	r.countFullDisk(s)
	r.abandon()
	r.end(s)
}

func (r *round) countFullDisk(s *saboteur) {
	if r.full.Swap(false) {
		r.counts.add(eventPrefix + "full disk" + s.when)
	}
}

// carryOn requires that a database that has not stopped is as good as ever, once the disk is.
func (r *round) carryOn() {
	// A fault may have stopped it with no client there to hear of it.
	r.judge("probing", r.query(engine.FirstDatabase, statement{sql: "UPDATE tally SET c0 = c0"}))
	if !r.going() {
		return
	}
	if !r.parallel {
		r.saboteur.Store(nil)
	}
	r.trace("carrying on")
	if r.work(1); r.going() {
		if r.settle(); r.going() {
			r.counts.add("databases verified after going on through faults")
		}
	}
}

// end follows the end of the process with a power cut, or only with the next process.
func (r *round) end(s *saboteur) {
	cutShort := s.mishap <= kill && s.hasStruck()
	if cutShort && s.mishap == kill || !cutShort && r.rand.IntN(2) == 0 {
		r.trace("restart")
		if r.life.disk = r.disk.Restart(); cutShort {
			r.counts.add(eventPrefix + "kill" + s.when)
		}
		return
	}
	r.trace("power cut")
	r.life.disk = r.disk.Crash()
	if !cutShort {
		r.counts.add(eventPrefix + "power cut after the process")
		return
	}
	r.counts.add(eventPrefix + "power cut" + s.when)
	for s.when == atWork && r.rand.IntN(4) == 0 && r.err() == nil {
		r.trace("another survivor")
		if other := (&round{life: r.life, disk: r.disk.Crash()}); other.open() {
			other.verify()
			other.abandon()
			r.counts.add(eventPrefix + "other outcome of a power cut")
		}
	}
}

// finish drops everything, and requires that no file of it is left.
func (r *round) finish() {
	drops := []statement{{sql: "DROP SCHEMA public CASCADE"}}
	for _, c := range r.clients {
		for _, name := range c.state.names(database) {
			drops = append(drops, statement{sql: "DROP DATABASE " + name})
		}
	}
	r.fail(r.query(engine.FirstDatabase, drops...))
	r.close()
	for dir, most := range map[string]int{"data": 0, "temp": 0, "log": 1} {
		names, err := r.disk.List(directory + "/" + dir)
		names = slices.DeleteFunc(names, func(name string) bool {
			generation, _, _ := strings.Cut(name, ".")
			id, err := strconv.ParseUint(generation, 10, 64)
			return dir == "data" && err == nil && id&^(engine.DefaultTemplateOID<<32) < host.FirstID // of the catalogs that remain
		})
		if r.fail(err); len(names) > most {
			r.fail(fmt.Errorf("files are left in %s: %v", dir, names))
		}
	}
}

// sweep runs the same few transactions on the same database again and again, and has each of
// their operations fail in turn.
func (r *round) sweep() {
	l := r.life
	r.close()
	base, seed, highest := r.disk, l.rand.Uint64(), l.highest
	var before [clients]client
	for i, c := range l.clients {
		before[i] = *c
	}
	for n, struck := 1, true; struck && l.err() == nil; n++ {
		l.trace("failing operation %d", n)
		// After a close there is nothing for a crash to lose.
		r = &round{life: l, disk: base.Crash()}
		if l.rand, l.highest = rand.New(rand.NewPCG(seed, 0)), highest; !r.open() {
			return
		}
		for i, c := range l.clients {
			*c = before[i]
			c.rand = l.fork()
		}
		s := r.arm(fault, atWork, 1)
		s.only, s.rand = n, rand.New(rand.NewPCG(seed, uint64(n)))
		r.work(1)
		struck, l.rand = s.hasStruck(), s.rand
		r.conclude(s)
		if r = l.recover(); r != nil {
			r.settle()
			r.abandon()
			l.disk = r.disk.Restart()
		}
	}
	l.counts.add("sweeps of every operation")
}
