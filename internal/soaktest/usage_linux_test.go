package soaktest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"
)

const (
	sampleEvery = 2 * time.Second
	// A window is the longest time between checkpoints, so it holds a whole cycle of the log.
	warmUp, window, windows = 10 * time.Minute, 5 * time.Minute, 4
	// tolerance is how far the highest window may be above the lowest.
	tolerance = 0.10
	mb        = 1 << 20
)

// A sample is what the server uses at one time.
type sample struct {
	at                                      time.Duration
	resident, heap, goroutines, descriptors float64
	// log, temp and data are the space allocated under log/, under temp/, and to the rest of the directory.
	log, temp, data float64
}

// figures are what must be steady. The log is a sawtooth, whose mean would depend on where a
// window cuts it. Temporary files last a moment, so theirs would depend on how many samples hit one.
var figures = []struct {
	name      string
	of        func(sample) float64
	statistic func([]float64) float64
}{
	{"mean resident MB", func(s sample) float64 { return s.resident / mb }, mean},
	{"mean live heap MB", func(s sample) float64 { return s.heap / mb }, mean},
	{"median goroutines", func(s sample) float64 { return s.goroutines }, median},
	{"median descriptors", func(s sample) float64 { return s.descriptors }, median},
	{"peak log MB", func(s sample) float64 { return s.log / mb }, slices.Max[[]float64]},
	{"mean data MB", func(s sample) float64 { return s.data / mb }, mean},
	{"peak with temp MB", func(s sample) float64 { return (s.data + s.temp) / mb }, slices.Max[[]float64]},
}

func mean(values []float64) (m float64) {
	for _, v := range values {
		m += v / float64(len(values))
	}
	return m
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// watch samples until ctx ends. It leaves the samples in dir, with a heap profile for each minute.
func watch(ctx context.Context, t *testing.T, s *server, dir string) (samples []sample) {
	out := must(os.Create(filepath.Join(dir, "samples.tsv")))
	defer out.Close()
	fmt.Fprintln(out, "seconds\tresident\theap\tgoroutines\tdescriptors\tlog\ttemp\tdata")
	began, tick := time.Now(), time.Tick(sampleEvery)
	for profiles := 0; ctx.Err() == nil; {
		u, err := s.sample()
		if u.at = time.Since(began); err == nil && int(u.at.Minutes()) > profiles {
			profiles++
			err = s.do("profile " + filepath.Join(dir, fmt.Sprintf("heap-%02d.pprof", profiles)))
		}
		if err != nil {
			t.Error(err)
			break
		}
		samples = append(samples, u)
		fmt.Fprintf(out, "%.0f\t%.0f\t%.0f\t%.0f\t%.0f\t%.0f\t%.0f\t%.0f\n", u.at.Seconds(), u.resident, u.heap, u.goroutines, u.descriptors, u.log, u.temp, u.data)
		select {
		case <-tick:
		case <-ctx.Done():
		}
	}
	return samples
}

func (s *server) sample() (u sample, err error) {
	proc := fmt.Sprint("/proc/", s.cmd.Process.Pid)
	answer, askErr := s.ask("runtime")
	statm, statmErr := os.ReadFile(proc + "/statm")
	open, openErr := os.ReadDir(proc + "/fd")
	if err := errors.Join(askErr, statmErr, openErr); err != nil {
		return u, err
	}
	var virtual float64
	if _, err := fmt.Sscan(answer+" "+string(statm), &u.heap, &u.goroutines, &virtual, &u.resident); err != nil {
		return u, err
	}
	u.resident *= float64(os.Getpagesize())
	u.descriptors = float64(len(open))
	err = filepath.Walk(s.dir, func(path string, info fs.FileInfo, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		size := float64(info.Sys().(*syscall.Stat_t).Blocks * 512)
		switch filepath.Dir(path) {
		case filepath.Join(s.dir, "log"):
			u.log += size
		case filepath.Join(s.dir, "temp"):
			u.temp += size
		default:
			u.data += size
		}
		return nil
	})
	return u, err
}

// assertSteady compares all the windows after the warm-up.
func assertSteady(t *testing.T, samples []sample) {
	last := samples[len(samples)-1].at + 2*sampleEvery
	for _, f := range figures {
		var results []float64
		for from := warmUp; from+window <= last; from += window {
			var values []float64
			for _, s := range samples {
				if from <= s.at && s.at < from+window {
					values = append(values, f.of(s))
				}
			}
			results = append(results, f.statistic(values))
		}
		if len(results) < windows {
			t.Fatalf("the run ended after %v", last)
		}
		spread := slices.Max(results)/slices.Min(results) - 1
		t.Logf("%-18s %6.1f spread %.1f%%", f.name, results, 100*spread)
		if spread > tolerance {
			t.Errorf("%s is not steady", f.name)
		}
	}
}
