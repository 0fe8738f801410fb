package hybrid

import (
	"testing"

	"github.com/barge/barge/tableam/amtest"
)

func TestConformance(t *testing.T) {
	for name, c := range map[string]Config{"default": {}, "tiny": tiny} {
		t.Run(name, func(t *testing.T) {
			if testing.Short() && c != tiny {
				t.Skip("tiny segments reach the same code")
			}
			amtest.Run(t, NewWith(c))
		})
	}
}
