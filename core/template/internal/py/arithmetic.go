package py

import (
	"math"
	"math/big"
	"slices"
	"strings"

	"shevek/core/value"
)

// Binary applies one of + - * / // % and **.
func Binary(op string, a, b Value) Value {
	if x, ok := Integer(a); ok {
		if y, ok := Integer(b); ok {
			return intOp(op, x, y)
		}
	}
	if IsNumber(a) && IsNumber(b) {
		return value.Float(floatOp(op, AsFloat(a), AsFloat(b)))
	}
	var result Value
	switch op {
	case "%":
		result = formatOp(a, b)
	case "+":
		result = concatenate(a, b)
	case "*":
		result = repeat(a, b)
		if result == nil {
			result = repeat(b, a)
		}
	}
	if result == nil {
		result = timeOp(op, a, b)
	}
	if result == nil {
		unsupported(op, a, b)
	}
	return result
}

func unsupported(op string, a, b Value) {
	for _, v := range [...]Value{a, b} {
		if blank, ok := Trip(v).(Blank); ok {
			blank.trip()
		}
	}
	if op == "+" && (IsString(a) || IsList(a)) {
		Fail(`can only concatenate %s (not "%s") to %[1]s`, a.Type(), b.Type())
	}
	Fail("unsupported operand type(s) for %s: '%s' and '%s'", op, a.Type(), b.Type())
}

func formatOp(a, b Value) Value {
	switch a := a.(type) {
	case value.String:
		return value.String{Text: printf(a.Text, b, a.Is(Markup)), Marks: a.Marks & Markup}
	case value.Bytes:
		return value.Bytes(Printf(string(a), b))
	}
	return nil
}

// Unary applies - or +.
func Unary(op string, v Value) Value {
	sign := Int(1)
	if op == "-" {
		sign = Int(-1)
	}
	switch v := Trip(v).(type) {
	case value.Int, value.Bool, value.Float, TimeDelta:
		return Binary("*", v, sign)
	case Blank:
		v.trip()
	}
	Fail("bad operand type for unary %s: '%s'", op, v.Type())
	return nil
}

// Escape returns v as Markup, escaping it unless it is Markup already.
func Escape(v Value) Value {
	if IsMarkup(v) {
		return v
	}
	text := Text(v)
	for _, pair := range [...][2]string{{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"'", "&#39;"}, {`"`, "&#34;"}} {
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	return MarkupStr(text)
}

func concatenate(a, b Value) Value {
	switch x := a.(type) {
	case value.String:
		if y, ok := b.(value.String); ok {
			CheckText(len(x.Text) + len(y.Text))
			if x.Is(Markup) || y.Is(Markup) {
				return MarkupStr(Text(Escape(a)) + Text(Escape(b)))
			}
			return Str(x.Text + y.Text)
		}
	case value.Bytes:
		if y, ok := b.(value.Bytes); ok {
			CheckText(len(x) + len(y))
			return x + y
		}
	}
	if IsList(a) && IsList(b) {
		x := Open(a).(*value.List)
		y := Open(b).(*value.List)
		if x.Tuple == y.Tuple {
			CheckItems(len(x.Items) + len(y.Items))
			return &value.List{Items: slices.Concat(x.Items, y.Items), Tuple: x.Tuple}
		}
	}
	return nil
}

// Repeat is strings.Repeat within MaxText. A negative count is zero.
func Repeat(s string, count int) string {
	count = min(max(count, 0), MaxText+1)
	CheckText(len(s) * count)
	return strings.Repeat(s, count)
}

func repeat(v, times Value) Value {
	if _, ok := Integer(times); !ok {
		return nil
	}
	switch v := v.(type) {
	case value.String:
		return value.String{Text: Repeat(v.Text, AsInt(times)), Marks: v.Marks & Markup}
	case value.Bytes:
		return value.Bytes(Repeat(string(v), AsInt(times)))
	case *value.List, LazyList:
		l := Open(v).(*value.List)
		count := min(max(AsInt(times), 0), MaxItems+1)
		CheckItems(len(l.Items) * count)
		return &value.List{Items: slices.Repeat(l.Items, count), Tuple: l.Tuple}
	}
	return nil
}

// smallIntOp handles operands small enough that nothing overflows.
func smallIntOp(op string, x, y int64) Value {
	switch {
	case op == "+":
		return value.NewInt(x + y)
	case op == "-":
		return value.NewInt(x - y)
	case op == "*":
		return value.NewInt(x * y)
	case op == "%" && x >= 0 && y > 0:
		return value.NewInt(x % y)
	case op == "//" && x >= 0 && y > 0:
		return value.NewInt(x / y)
	case op == "/" && y != 0:
		return value.Float(float64(x) / float64(y))
	}
	return nil
}

func intOp(op string, a, b value.Int) Value {
	m, mFits := a.Int64()
	n, nFits := b.Int64()
	if mFits && nFits && m == int64(int32(m)) && n == int64(int32(n)) {
		if result := smallIntOp(op, m, n); result != nil {
			return result
		}
	}
	x := a.Big()
	y := b.Big()
	z := new(big.Int)
	switch op {
	case "+":
		return value.NewBigInt(z.Add(x, y))
	case "-":
		return value.NewBigInt(z.Sub(x, y))
	case "*":
		checkBits(x.BitLen() + y.BitLen())
		return value.NewBigInt(z.Mul(x, y))
	case "**":
		if y.Sign() < 0 {
			return value.Float(floatOp(op, AsFloat(a), AsFloat(b)))
		}
		if x.BitLen() > 1 {
			checkBits((x.BitLen() - 1) * min(sliceIndex(b, 0), MaxIntBits+1))
		}
		return value.NewBigInt(z.Exp(x, y, nil))
	}
	return divideInts(op, x, y)
}

func divideInts(op string, x, y *big.Int) Value {
	if y.Sign() == 0 {
		Fail(map[string]string{"/": "division by zero", "//": "integer division or modulo by zero", "%": "integer modulo by zero"}[op])
	}
	if op == "/" {
		f, _ := new(big.Rat).SetFrac(x, y).Float64()
		if math.IsInf(f, 0) {
			Fail("integer division result too large for a float")
		}
		if x.Sign() == 0 {
			f = math.Copysign(0, float64(y.Sign()))
		}
		return value.Float(f)
	}
	quotient, remainder := new(big.Int).QuoRem(x, y, new(big.Int))
	if remainder.Sign() != 0 && remainder.Sign() != y.Sign() {
		quotient.Sub(quotient, big.NewInt(1))
		remainder.Add(remainder, y)
	}
	if op == "%" {
		return value.NewBigInt(remainder)
	}
	return value.NewBigInt(quotient)
}

func checkBits(n int) {
	if n > MaxIntBits {
		Exceeded("an integer would have more than %d bits, which is the limit", MaxIntBits)
	}
}

func floatOp(op string, x, y float64) float64 {
	switch op {
	case "+":
		return x + y
	case "-":
		return x - y
	case "*":
		return x * y
	case "**":
		return Pow(x, y)
	}
	if y == 0 {
		Fail("float division by zero")
	}
	if op == "/" {
		return x / y
	}
	remainder := math.Mod(x, y)
	quotient := (x - remainder) / y
	if remainder == 0 {
		remainder = math.Copysign(0, y)
	} else if (remainder < 0) != (y < 0) {
		remainder += y
		quotient--
	}
	switch {
	case op == "%":
		return remainder
	case quotient == 0:
		return math.Copysign(0, x/y)
	}
	whole := math.Floor(quotient)
	if quotient-whole > 0.5 {
		whole++
	}
	return whole
}

// Round is Python's round(v, digits).
func Round(v Value, digits int) Value {
	const beyondFloats = 400
	i, isInteger := Integer(v)
	if isInteger && digits >= 0 {
		return i
	}
	exact := new(big.Rat)
	if isInteger {
		exact.SetInt(i.Big())
	} else if exact.SetFloat64(AsFloat(v)) == nil || digits > beyondFloats {
		return v
	}
	power := min(max(digits, -digits), beyondFloats+i.Big().BitLen())
	scale := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(power)), nil))
	if digits < 0 {
		scale.Inv(scale)
	}
	exact.Quo(exact.SetInt(roundHalfEven(exact.Mul(exact, scale))), scale)
	if isInteger {
		return value.NewBigInt(exact.Num())
	}
	f, _ := exact.Float64()
	return value.Float(math.Copysign(f, AsFloat(v)))
}

func roundHalfEven(r *big.Rat) *big.Int {
	quotient, remainder := new(big.Int).DivMod(r.Num(), r.Denom(), new(big.Int))
	if half := remainder.Lsh(remainder, 1).Cmp(r.Denom()); half > 0 || half == 0 && quotient.Bit(0) == 1 {
		quotient.Add(quotient, big.NewInt(1))
	}
	return quotient
}
