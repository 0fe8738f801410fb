package datum

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

func TestWordsPrintAsTheGeneralCodeDoes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	numbers := []int64{math.MaxInt64, math.MinInt64 + 1}
	for i := range int64(10000) {
		numbers = append(numbers, i*10001, rng.Int64()>>rng.IntN(63)*(1-i%2*2))
	}
	for _, p := range pow10 {
		numbers = append(numbers, p-1, p, p+1, -p)
	}
	style, decimal, float := DefaultStyle(), vector.New(sqltype.Numeric), vector.New(sqltype.Float8)
	decimal.Extend(1)
	float.Extend(1)
	same := func(got, want []byte) {
		if string(got) != string(want) {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
	for _, x := range numbers {
		decimal.Words[0] = x
		same(printInt(style, []byte("x"), decimal, 0), strconv.AppendInt([]byte("x"), x, 10))
		for decimal.Scale = 0; decimal.Scale < 11; decimal.Scale++ {
			same(printNumeric(style, nil, decimal, 0), NumericAt(decimal, 0).appendText(nil))
			exact := float64(x) / float64(pow10[decimal.Scale])
			for _, f := range []float64{exact, math.Nextafter(exact, 0)} {
				float.Floats()[0] = f
				same(printFloat8(style, nil, float, 0), appendFloat(nil, f, 64, float8Digits, 1))
			}
		}
	}
}
