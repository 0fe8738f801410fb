package hybrid

import (
	"testing"

	"github.com/barge/barge/tableam/amtest"
)

func TestConformance(t *testing.T) {
	for name, c := range map[string]Config{"default": {}, "tiny": tiny} {
		t.Run(name, func(t *testing.T) { amtest.Run(t, NewWith(c)) })
	}
}
