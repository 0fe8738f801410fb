package heap_test

import (
	"testing"

	"github.com/barge/barge/internal/access/heap"
	"github.com/barge/barge/tableam/amtest"
)

func TestConformance(t *testing.T) { amtest.Run(t, heap.New()) }
