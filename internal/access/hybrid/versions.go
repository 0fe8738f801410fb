package hybrid

import (
	"context"
	"slices"
	"sync"

	"github.com/barge/barge/tableam"
)

var probes = sync.Pool{New: func() any { return new(probe) }}

func (t *table) Versions(ctx context.Context, ids []tableam.RowID, indexed bool, dst []tableam.Version) (_ []tableam.Version, err error) {
	if !slices.ContainsFunc(ids, inSegment) {
		return t.rows.Versions(ctx, ids, indexed, dst)
	}
	if err := t.directory.load(ctx); err != nil {
		return nil, err
	}
	p := probes.Get().(*probe)
	defer probes.Put(p)
	for place := 0; place < len(ids); {
		rest, had, n := ids[place:], len(dst), 1
		if inSegment(rest[0]) {
			n = near(rest)
			dst, err = t.segmentVersions(p, rest[:n], dst)
		} else {
			for n < len(rest) && !inSegment(rest[n]) {
				n++
			}
			dst, err = t.rows.Versions(ctx, rest[:n], indexed, dst)
		}
		if err != nil {
			return nil, err
		}
		for i := had; i < len(dst); i++ {
			dst[i].Place += int32(place)
		}
		place += n
	}
	return dst, nil
}

// segmentVersions takes ids that are near each other. Segment rows never chain.
func (t *table) segmentVersions(p *probe, ids []tableam.RowID, dst []tableam.Version) ([]tableam.Version, error) {
	s := t.directory.find(numberOf(ids[0]))
	if s == nil {
		return dst, nil
	}
	l, err := p.read(&t.directory, s, offsetOf(ids[0]), offsetOf(ids[len(ids)-1])+1)
	if err != nil {
		return nil, err
	}
	runs := liveRuns(p.runs, t.storage)
	for i, id := range ids {
		if _, exists := l.find(offsetOf(id)); !exists {
			continue
		}
		v := tableam.Version{Place: int32(i), ID: id, Begin: s.begin()}
		var ended bool
		if runs, ended = covering(runs, offsetOf(id)); ended {
			v.End, v.Successor = runs[0].end, runs[0].successorOf(offsetOf(id))
		}
		dst = append(dst, v)
	}
	return dst, nil
}
