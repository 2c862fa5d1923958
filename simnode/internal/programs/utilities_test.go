package programs

import (
	"bytes"
	"os/exec"
	"strings"
	"testing"

	"shevek/simnode/internal/machine"
)

// TestUtilitiesAgainstRealOnes gives each line to a node and to this machine's GNU programs, in
// a folder of its own, and compares the output and whether it succeeded.
func TestUtilitiesAgainstRealOnes(t *testing.T) {
	if version, _ := exec.Command("ls", "--version").Output(); !bytes.Contains(version, []byte("GNU")) {
		t.Skip("this machine lacks GNU's utilities")
	}
	const prelude = `umask 022; printf 'b 2 x\na 10 y\nb 2 x\nc 1 Zed\n' >f; printf 'one:two:three\nplain\nno end' >g; mkdir -p d/e; echo 1 >d/a.txt; echo 2 >d/e/b.log; `
	for line := range strings.Lines(utilityLines) {
		real := exec.Command("bash", "-c", prelude+line)
		real.Dir, real.Env = t.TempDir(), []string{"PATH=/usr/bin:/bin", "LC_ALL=C", "TZ=UTC"}
		want, err := real.Output()
		p := logIn(t, "ops")
		var out, complaints machine.Capture
		p.Stdin, p.Stdout, p.Stderr = strings.NewReader(""), &out, &complaints
		if status := p.Shell(t.Context(), prelude+line); status != real.ProcessState.ExitCode() || !bytes.Equal(out.Bytes(), want) || len(p.Machine.Unmodelled()) > 0 {
			t.Errorf("%sgave %q and status %d, want %q and %v\n%s", line, out.Bytes(), status, want, err, complaints.Bytes())
		}
	}
}

const utilityLines = `cat f g
head -2 f; head -n 1 f g; head -c 3 f
tail -1 f; tail -n +3 f; tail -c 4 g; tail -n 2 g
wc f; wc -l <f; wc -l f g; cat f | wc; wc -w f
sort f; sort -r f; sort -u f; sort -n -k2 f; sort -t ' ' -k3,3 -r f
sort f | uniq; sort f | uniq -c; sort f | uniq -d
cut -d: -f2 g; cut -d: -f1,3 -s g; cut -c2-4 g; cut -d' ' -f2- f; cut -c-2 f
tr a-z A-Z <f; tr -d '\n' <f; echo 'a   b' | tr -s ' '; tr '[:upper:]' '[:lower:]' <f; tr ' \n' , <f
echo a | tee h; echo b | tee -a h; cat h
grep b f; grep -v b f; grep -c b f; grep -n -i zed f; grep -o '[0-9]\+' f; grep -E '^(a|c)' f; grep -w 1 f; grep -x plain g
grep -l two f g; grep e f g; grep -h e f g; grep -F -e 10 -e Zed f; grep -m1 b f; grep -r 2 d
grep -q nothing f
grep b missing
sed s/b/B/ f; sed 's/ /_/g' f; sed -n 2p f; sed '$d' f; sed -n '/a/,/b/p' f; sed '2,3d' f; sed 2q f; sed '/b/!d' f
sed -E 's/^(.) ([0-9]+)/\2-\1 &/' f; sed 's|\(e\)|[\1]|' g; sed -n 's/zed/$z/Ip' f; sed -e 's/a/b/' -e 's/b/c/;1d' f
sed -i 's/^b/#&/' f; cat f; sed '/a/a after' f; sed '1i before' f; sed '/c/c new' f
awk '{print $1}' f; awk '{ print $2, $NF }' f; awk -F: '/two/ {print $3 "-" NR}' g; awk '$2 > 2' f; awk 'NR==2{print}' f; awk '$1 != "b" {print NF}' f
find d | sort; find d -type f -name '*.txt'; find . -maxdepth 1 -type d | sort; find d -mindepth 2; find d ! -type d | sort
find d -name '*.log' -o -name '*.txt' | sort; find d -type f -exec cat {} \; | sort; find d -mtime +1; find d -name 'e' -o -name '*.log' -delete; ls d/e
find d -type f -print0 | xargs -0 cat | sort; echo a b c | xargs -n 2; printf 'a\nb\n' | xargs -I{} echo '<{}>'; xargs -r echo none </dev/null
basename /a/b.txt; basename /a/b.txt .txt; basename a/; dirname /a/b/; dirname a; basename "$(realpath d/e/..)"
seq 3; seq 2 4; seq 10 -4 1; seq -s, 3; seq 0
cp f h; cp f g d; cp -r d k; cp -a d/. l; cp -n g h; cat h; find k l | sort
cp d k
chmod 750 f; cp -p f h; chmod -R go-rx d; mkdir -m 711 k; stat -c '%n %a %A' h d/e/b.log d k
mkdir -p -m 700 d k; stat -c '%n %a' d k
mv f g d; ls d; ls -a d/e; ls -d d; ls d/a.txt d/e; mv d k; ls
ln -s f l; ln -sf g l; readlink l; ln -s d k; ln -sfn d/e k; readlink k
rmdir d
rm d/e/*; rmdir d/e; ls d; rm -rf d; ls
[ -f "$(mktemp -p .)" ] && [ -d "$(mktemp -d x.XXXX)" ] && stat -c %a tmp.* x.*
seq 6 >f; sed '1d;s/5/z/;3a new' f >h; diff f h
cp f h; diff f h && cmp f h && diff -q f g
cmp -s f g
date -u -d @86400; date -d '2020-02-03 04:05:06' '+%F %T %j %s %a %b'; touch -d 2001-01-01 f; stat -c %Y f
gzip f; ls; zcat f.gz; gunzip f.gz; gzip -c g | gzip -d; ls
tar czf a.tgz d; tar tzf a.tgz | sort; mkdir k; tar -xf a.tgz -C k --strip-components=1 --exclude='*.txt'; find k | sort; tar -df a.tgz
base64 f | base64 -d; base64 -w0 g; sha256sum f
timeout 0.01 sleep 5
timeout -s KILL 0.01 sleep 5; echo $?
{ echo out; echo err >&2; } 3>&1 1>&2 2>&3 3>&- | tr a-z A-Z
{ sh -c 'echo around >&4; echo through' | tr a-z A-Z >h; } 4>&1; cat h; echo gone >&4 || echo closed
echo fed | sh -c 'exec 3<&0; echo other | sh -c "cat <&3"'
which nothing-at-all
for c in mkdir rm rmdir touch basename dirname readlink realpath stat; do $c; echo $?; done; rm -f; mkdir -m wrong k; echo $?; rm -r d/.; echo $?; ls d
tar cf a.tar d; tar xf a.tar missing; echo $?; tar cf b.tar; echo $?; sed -n 4p g f
awk 'BEGIN{FS=":"; OFS="-"} $2=="two"{print $1, $3; next} {n++} END{print n, NR; exit 3}' g
awk -v k=10 '$2==k || /Zed$/ {printf "%-4s|%03d|%5.2f|%x%%\n", $1, $2, $2/3, $2}' f; awk '{s+=$2} END{print s, s/NR, s%4, -s^2, 1e3, 1/3}' f
awk '!seen[$0]++' f; awk '{c[$1]++} END{for (k in c) print k, c[k]}' f | sort; awk 'NR==2,/b/' f; awk 'NF>1 && $1 !~ /^[ab]/' f; awk 'FNR==1{print FILENAME}' f g
awk '{for(i=NF;i>0;i--){if(i==2)continue; printf("%s%s", $i, i>1 ? " " : "\n")}}' f; awk '{$2=""; print; NF=1; print; $4="z"; print NF ":" $0}' f
awk '{n=split($0,a,/[: ]/); print n, a[n], length, length($1), substr($0,2,3), substr($0,4), index($0,"e"), toupper(a[1]), (2 in a)}' g
awk '{print gsub(/[eo]/,"<&>"), $0; sub("n+","\\&",$1); print $1; if (match($0,/t[a-z]+/)) print RSTART, RLENGTH; else print "none"}' g
awk -F'[:w]' '{print $(NF-1) $NF}' g; awk -F '\t' '{print NF}' f; awk '{print ($2 < 9), ($2 < "9"), x+0, x "", $9==0}' f; awk 'BEGIN{while(1){if(++i>3)break; s=s i}; print s, int(-2.5); print "e" > "/dev/stderr"}'
awk '{print v, $1}' v=1 g v=2 f; echo '/a/ { print NR } # rows' >p; awk -f p f; awk 1 missing
grep -P '^\w \d{2}' f; grep -oP 'one:\K\w+' g; grep -oP '(?<=:)t\w+?(?=:|$)' g; grep -cP '^(?!b)' f; grep -iwP 'ZED|(.)\1' f; grep -P nothing f
grep -o 'b\|b 2' f; echo 'a*^$b\' >h; grep -c '*^$b' h; grep '[\]' h; echo 'x /a y' | grep -w /a; grep -L two f g; grep -r 1 d/a.txt; cd d; grep -r 2
printf 'a\tb\r\n' | sed 's/[\t]/,/;s/\r$//'; echo a/b | sed 's/a\/b/c/'; echo ab | sed -E 's/a|ab/x/'
chmod 664 f; chmod 4755 g; find f g d -perm /go+w; find f g -perm -4000; find f g -perm 664; find f g ! -perm /111; find f g -perm -u=rw,g=r
ln -s d l; ln -s gone m; find l; find -H l -type d | sort; find -L l m -type f | sort; find -L . -type l; ln -s .. d/up; find -L d -name b.log
find d -path d/e -prune -o -type f -print; find d \( -name '*.txt' -o -name '*.log' \) -a -size -2 | sort; find d/e -depth; find f g -size +27c
: >z; mkdir y; find y z f d -maxdepth 0 -empty; find f -nouser -o -nogroup; find f -user "$(id -un)" -group "$(id -gn)" -mmin -5 -mtime 0; touch -d 2001-01-01 g; find f g -newer g
find f g -exec echo all {} +; find f -exec false {} \; ; echo $?; find f -exec false {} +
find f -user nobody-here
[ -e = --help ] || test -u != x && echo compared; A=b printenv A
`
