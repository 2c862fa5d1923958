package py

import (
	"math"
	"math/big"
	"slices"
	"sync"

	"shevek/core/value"
)

// Go's Pow and Log can be a digit off in the last place, where the C library that
// Python calls rounds correctly, and that digit would reach a rendered file. So
// they are worked out here with precision to spare and rounded once.
const precision = 128

func wide(f float64) *big.Float { return new(big.Float).SetPrec(precision).SetFloat64(f) }

// twiceAtanh returns log((1+z)/(1-z)) for |z| of at most a third.
func twiceAtanh(z *big.Float) *big.Float {
	sum := wide(0)
	power := wide(0).Set(z)
	square := wide(0).Mul(z, z)
	for n := 1.0; n < precision*2/3; n += 2 {
		sum.Add(sum, wide(0).Quo(power, wide(n)))
		power.Mul(power, square)
	}
	return sum.Add(sum, sum)
}

var wideLn2 = sync.OnceValue(func() *big.Float { return twiceAtanh(wide(0).Quo(wide(1), wide(3))) })

func wideLog(x float64) *big.Float {
	fraction, exponent := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction = fraction * 2
		exponent--
	}
	above := wide(0).Sub(wide(fraction), wide(1))
	below := wide(0).Add(wide(fraction), wide(1))
	sum := twiceAtanh(above.Quo(above, below))
	return sum.Add(sum, wide(0).Mul(wideLn2(), wide(float64(exponent))))
}

func wideExp(x *big.Float) *big.Float {
	approximate, _ := x.Float64()
	doublings := math.Round(approximate / math.Ln2)
	rest := wide(0).Sub(x, wide(0).Mul(wideLn2(), wide(doublings)))
	sum := wide(1)
	term := wide(1)
	for n := 1.0; n < 32; n++ {
		sum.Add(sum, term.Quo(term.Mul(term, rest), wide(n)))
	}
	return sum.SetMantExp(sum, int(doublings))
}

func finite(f float64) bool { return !math.IsInf(f, 0) && !math.IsNaN(f) }

// Log is Python's math.log.
func Log(x float64) float64 {
	if x <= 0 {
		Fail("math domain error")
	}
	if !finite(x) {
		return x
	}
	f, _ := wideLog(x).Float64()
	return f
}

// Log10 is Python's math.log10. The C library does not round this one correctly: it
// adds the logarithms of a power of two and of the rest, with log10(2) in two parts.
func Log10(x float64) float64 {
	const high, low = 3.01029995663611771306e-01, 3.69423907715893078616e-13
	rest, power := math.Frexp(x)
	if power > 0 {
		rest = rest * 2
		power--
	}
	n := float64(power)
	return float64(n*low) + float64(math.Log10E*Log(rest)) + float64(n*high) // the conversions forbid fused operations
}

// Pow is Python's x ** y for floats. A complex result is an error.
func Pow(x, y float64) float64 {
	rough := math.Pow(x, y)
	switch {
	case !finite(x) || !finite(y):
		return rough
	case x == 0 && y < 0:
		Fail("0.0 cannot be raised to a negative power")
	case math.IsNaN(rough):
		Fail("a negative number cannot be raised to a fractional power")
	case math.IsInf(rough, 0):
		Fail("Numerical result out of range")
	case rough == 0:
		return rough
	case y == 0.5:
		return math.Sqrt(x)
	case y >= 1 && y <= 64 && y == math.Trunc(y):
		return wholePower(x, uint(y))
	}
	// Dropping the last, inexact bits first lets an exact tie round to even.
	f, _ := wideExp(wide(0).Mul(wideLog(math.Abs(x)), wide(y))).SetPrec(precision - 24).Float64()
	return math.Copysign(f, rough)
}

// wholePower multiplies exactly, and rounds once.
func wholePower(x float64, n uint) float64 {
	const mantissaBits = 53
	base := big.NewFloat(x)
	product := big.NewFloat(1).SetPrec(n * mantissaBits)
	for range n {
		product.Mul(product, base)
	}
	f, _ := product.Float64()
	return f
}

// Sum is Python's sum, which makes up for the rounding of a run of floats.
func Sum(total Value, items []Value) Value {
	if total.Type() == "list" && len(items) > 0 && !slices.ContainsFunc(items, func(item Value) bool { return item.Type() != "list" }) {
		all := slices.Clone(Elements(total))
		for _, item := range items {
			all = append(all, Elements(item)...)
			CheckItems(len(all))
		}
		return List(all)
	}
	lost := 0.0
	for _, item := range items {
		before, summingFloats := total.(value.Float)
		total = Binary("+", total, item)
		if x, isFloat := item.(value.Float); isFloat && summingFloats {
			if math.Abs(float64(before)) < math.Abs(float64(x)) {
				before, x = x, before
			}
			lost += float64(before - total.(value.Float) + x)
		}
	}
	if lost != 0 && finite(lost) {
		return Binary("+", total, value.Float(lost))
	}
	return total
}
