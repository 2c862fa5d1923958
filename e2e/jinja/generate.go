package jinja

import (
	"math/rand/v2"
	"strings"
)

// grammar gives the forms of each type of expression, separated by " ¦ ". In a
// form, a capital after $ stands for an expression of that type: Int, Float, Str,
// Bool, List of numbers, Words, Dict, Any, Regex, N for integers in a set, or K for a
// small count. The first list
// of each type has the leaves. The variables are the fixture's.
func grammar() map[byte][2]string {
	return map[byte][2]string{
		'K': {`0 ¦ 1 ¦ 2 ¦ 3 ¦ 5 ¦ 9 ¦ (-1) ¦ (-2)`, `$K ¦ (($I|int) % 4)`},
		'I': {`0 ¦ 1 ¦ 2 ¦ 7 ¦ 10 ¦ 255 ¦ 1000003 ¦ (-3) ¦ 9223372036854775807 ¦ 0x10 ¦ i ¦ two ¦ d.b ¦ users[1].age`,
			`($I + $I) ¦ ($I - $I) ¦ ($I * $I) ¦ ($I // $I) ¦ ($I % $I) ¦ ($I + $I * $I - $I) ¦ (-$I) ¦ ($I|abs) ¦ ($A|int) ¦ ($S|int($I, 16)) ¦ ` +
				`($S|length) ¦ ($L|length) ¦ ($D|count) ¦ ($L|sum) ¦ ($L|min) ¦ ($L|max) ¦ ($L|first) ¦ ($L|last) ¦ $L[$K] ¦ ` +
				`$S.find($S) ¦ $S.rfind($S, $K) ¦ $S.count($S) ¦ ($S|wordcount) ¦ ($I|round($K)) ¦ ($I|random(seed='s' ~ $S)) ¦ ($B + $I) ¦ $L.index($I)`},
		'F': {`0.0 ¦ 0.1 ¦ 0.5 ¦ 2.675 ¦ 1e-7 ¦ 1e17 ¦ 123456.789 ¦ (-1.5) ¦ f`,
			`($F + $F) ¦ ($F - $I) ¦ ($F * $F) ¦ ($I / $I) ¦ ($F / $F) ¦ ($F // $F) ¦ ($F % $F) ¦ ($I % $F) ¦ (($F|abs) ** $K) ¦ ($A|float) ¦ ` +
				`($F|round) ¦ ($F|round($K)) ¦ ($F|float|round($K, 'ceil')) ¦ ($F|float|round($K, 'floor')) ¦ ($F|abs) ¦ ($I|log) ¦ ($F|log(2)) ¦ ($I|log(10)) ¦ ` +
				`($F|root) ¦ ($I|root(3)) ¦ ($F|pow($K)) ¦ ([$F, $F, $I, $F]|map('float')|sum)`},
		'S': {`'' ¦ 'a' ¦ ' ' ¦ ',' ¦ 'o' ¦ 'ab cd' ¦ '12' ¦ '-1.5' ¦ 'yes' ¦ 'É ß' ¦ "it's" ¦ 'a,b,,c' ¦ ' x\ty\n' ¦ '<a & "b">' ¦ '/a/b.c' ¦ 'k: 1' ¦ s ¦ e ¦ text ¦ words[1] ¦ uns`,
			`($S ~ $A) ¦ ($S + $S) ¦ ($S * $K) ¦ $S[$K] ¦ $S[$K:] ¦ $S[:$K] ¦ $S[$K:$K:$K] ¦ ($A|string) ¦ ($A|upper) ¦ ($S|lower) ¦ ($S|title) ¦ ` +
				`($S|capitalize) ¦ ($A|trim) ¦ ($S|trim($S)) ¦ ($S|center($K + 5)) ¦ ($S|replace($S, $S)) ¦ ($S|reverse) ¦ ($S|indent($K, $B, $B)) ¦ ` +
				`($S|truncate($K + 4, $B, '..', 0)) ¦ ($S|wordwrap($K + 3, $B)) ¦ ($S|comment) ¦ ($A|quote) ¦ (($S|e) ~ '') ¦ ($S|striptags) ¦ ($S|urlencode) ¦ ` +
				`($D|urlencode) ¦ ($S|urldecode) ¦ ($A|b64encode) ¦ ($S|b64encode|b64decode) ¦ ($A|hash('md5'))[:6] ¦ ($S|basename) ¦ ($S|dirname) ¦ ($S|normpath) ¦ ` +
				`($W|path_join) ¦ ($S|regex_escape) ¦ ($S|regex_replace($R, '<\\g<0>>')) ¦ ($S|regex_search($R)) ¦ ($L|join($S)) ¦ ($W|join) ¦ $S.join($W) ¦ ` +
				`($A|to_json) ¦ ($A|to_nice_json) ¦ ($A|to_yaml) ¦ ($A|to_nice_yaml) ¦ ($A|type_debug) ¦ ($I|human_readable) ¦ ($F|filesizeformat($B)) ¦ ` +
				`$S.strip() ¦ $S.lstrip($S) ¦ $S.title() ¦ $S.swapcase() ¦ $S.zfill($K) ¦ $S.ljust($K, '.') ¦ $S.replace($S, $S, $K) ¦ ` +
				`('%s|%5s|%r' % ($A, $S, $A)) ¦ ('%03d %x' % ($I, $I)) ¦ ('%.2f %g %10.3e'|format($F, $F, $F)) ¦ '{}:{:>6}'.format($A, $S) ¦ ` +
				`'{:,} {:08.3f} {:.4}'.format($I, $F, $F) ¦ ($W|first) ¦ ($W|max) ¦ $W[$K]`},
		'R': {`'.' ¦ 'a' ¦ '\\w+' ¦ '\\s*' ¦ '^' ¦ '$' ¦ '[^a-c]' ¦ '(o|b)' ¦ '\\d' ¦ '\\b' ¦ '.*?' ¦ '(?=l)'`, `($R ~ $R) ¦ ($R ~ '|' ~ $R) ¦ ('(' ~ $R ~ ')')`},
		'B': {`true ¦ false`,
			`($I < $I) ¦ ($F >= $I) ¦ ($S <= $S) ¦ ($L < $L) ¦ ($A == $A) ¦ ($A != $A) ¦ ($I < $I <= $I) ¦ (not $A) ¦ ($B and $B or $B) ¦ ($S in $S) ¦ ` +
				`($A in $L) ¦ ($S not in $D) ¦ ($A|bool) ¦ ($A is defined) ¦ ($A is none) ¦ ($A is string) ¦ ($A is number) ¦ ($A is mapping) ¦ ($A is sequence) ¦ ` +
				`($A is truthy(convert_bool=$B)) ¦ ($I is odd) ¦ ($I is divisibleby($I)) ¦ ($S is match($R)) ¦ ($S is search($R)) ¦ ($S is lower) ¦ ` +
				`($S is version($S, '<')) ¦ ($L is subset($L)) ¦ ($L is contains($A)) ¦ ($L is any) ¦ ($W is all) ¦ $S.startswith($S) ¦ $S.isdigit()`},
		'L': {`[] ¦ [0] ¦ [1, 2, 2, 40] ¦ l ¦ ref ¦ d.a ¦ (range(5)|list)`,
			`[$I, $I] ¦ [$I, $F, $I] ¦ ($L + $L) ¦ ($L * $K) ¦ $L[$K:] ¦ $L[::$K] ¦ (range($K, $K, $K)|list) ¦ ($L|sort) ¦ ($L|sort($B)) ¦ ($L|unique) ¦ ($L|reverse) ¦ ` +
				`($L|select('odd')) ¦ ($L|reject('gt', $I)) ¦ ($W|map('length')) ¦ ($L|map('int')) ¦ ($N|union($N)) ¦ ($N|intersect($N)) ¦ ($N|difference($N)) ¦ ` +
				`($N|symmetric_difference($N)) ¦ ([$L, [$L, $I]]|flatten) ¦ ($L|shuffle(seed='s' ~ $I)) ¦ (users|map(attribute='age'))`},
		'N': {`l ¦ [80, 8080, 443, 22]`, `($L|map('int'))`}, // Python orders a set of strings at random
		'W': {`[] ¦ ['b', 'A', 'a'] ¦ words`,
			`[$S, $S] ¦ $S.split() ¦ $S.split($S) ¦ $S.rsplit($S, $K) ¦ ($S|split(',')) ¦ $S.splitlines() ¦ ($S|list) ¦ ($W + $W) ¦ ($W|sort) ¦ ($W|sort($B, $B)) ¦ ` +
				`($W|unique) ¦ ($W|select) ¦ ($W|select('match', $R)) ¦ ($W|map('upper')) ¦ ($L|map('string')) ¦ ($D|list) ¦ $D.keys() ¦ ($S|regex_findall($R)) ¦ ` +
				`(users|selectattr('age', 'ge', $I)|map(attribute='name'))`},
		'D': {`{} ¦ {'a': 1} ¦ d ¦ d.c ¦ users[0] ¦ selfd ¦ omd`,
			`{$S: $A} ¦ {'b': $A, $S: $L} ¦ dict(a=$A, c=$D) ¦ dict($W|zip($L)) ¦ ($D|combine($D)) ¦ ($D|combine($D, recursive=$B, list_merge='append_rp')) ¦ ` +
				`($D|dict2items|items2dict) ¦ dict($D|dictsort) ¦ ($D|to_json|from_json)`},
		'A': {`none ¦ n ¦ nope ¦ day`,
			`$I ¦ $I ¦ $F ¦ $F ¦ $S ¦ $S ¦ $S ¦ $B ¦ $L ¦ $W ¦ $D ¦ [$A, $A] ¦ ($A, $A) ¦ ($A if $A else $A) ¦ ($A or $A) ¦ ($A and $A) ¦ ($A|default($A)) ¦ ` +
				`($A|d($A, true)) ¦ ($A|ternary($A, $A)) ¦ $D[$S] ¦ $D.a ¦ $D.get($S, $A) ¦ $D.values() ¦ $D.items() ¦ ($D|dict2items) ¦ ($D|dictsort) ¦ ` +
				`($L|zip($W)) ¦ ($L|zip_longest($W)) ¦ ($L|batch($K, $A)) ¦ ($W|slice($K)) ¦ ($W|product($L)) ¦ ($S|splitext) ¦ $S.partition($S) ¦ ($S|from_yaml)`},
	}
}

type generator struct {
	random *rand.Rand
	forms  map[byte][2][]string
}

// Generate returns random sources, the same ones for the same seed. A few of their
// operands are of the wrong type, so that errors are compared too.
func Generate(seed uint64, count int) []string {
	g := generator{rand.New(rand.NewPCG(seed, 0)), map[byte][2][]string{}}
	for kind, forms := range grammar() {
		g.forms[kind] = [2][]string{strings.Split(forms[0], " ¦ "), strings.Split(forms[1], " ¦ ")}
	}
	wholes := []string{"$A", "$A", "$A", "$S", "$S", "$L", "$F", "$B", "{% set v = $A %}<{{ v }}>", "{% for x in $L if $B %}{{ x }}{% set y = $A %}{{ y }}{% endfor %}"}
	sources := make([]string, 0, count)
	for seen := map[string]bool{}; len(sources) < count; {
		source := g.expand(wholes[g.random.IntN(len(wholes))], 2+g.random.IntN(3))
		if !seen[source] {
			seen[source] = true
			sources = append(sources, source)
		}
	}
	return sources
}

func (g generator) expand(form string, depth int) string {
	var b strings.Builder
	for {
		before, after, found := strings.Cut(form, "$")
		b.WriteString(before)
		if !found {
			return b.String()
		}
		if _, ok := g.forms[after[0]]; !ok {
			b.WriteByte('$')
			form = after
			continue
		}
		b.WriteString(g.expression(after[0], depth))
		form = after[1:]
	}
}

func (g generator) expression(kind byte, depth int) string {
	const wrongTypeOdds, leafOdds = 40, 6
	if !strings.ContainsRune("KRN", rune(kind)) && (g.random.IntN(wrongTypeOdds) == 0 || kind == 'A' && depth <= 0) {
		kind = "IFSBLWDA"[g.random.IntN(8)]
	}
	forms := g.forms[kind][1]
	if depth <= 0 || kind != 'A' && g.random.IntN(leafOdds) == 0 {
		forms = g.forms[kind][0]
	}
	return g.expand(forms[g.random.IntN(len(forms))], depth-1)
}
