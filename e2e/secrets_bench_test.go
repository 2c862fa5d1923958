package e2e

import (
	"crypto/rand"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// BenchmarkMasking runs the example by turns with 1,000 values in a vault, and with the same
// values in clear beside an empty vault, which takes as long to open.
func BenchmarkMasking(b *testing.B) {
	var values strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&values, "secret%d: %s\n", i, rand.Text())
	}
	dir := b.TempDir()
	writeFiles(b, dir, map[string]string{"clear.yml": values.String(), "vault.yml": values.String(), "empty.yml": "{}", "pw": "password"})
	if out := execute(b, dir, program("ansible-vault"), "encrypt", "--vault-id", "pw", "vault.yml", "empty.yml"); out.Status != 0 {
		b.Fatal(out.Stderr)
	}
	example := must(filepath.Abs("../examples/web"))(b)
	for _, flags := range []string{"-D", "-Dvvv"} {
		b.Run(flags, func(b *testing.B) {
			used := map[string][]time.Duration{}
			for range 41 {
				for _, file := range []string{"clear.yml", "vault.yml"} {
					cmd := exec.Command(program("ansible-playbook"), "-i", example+"/inventory.ini", example+"/site.yml", "--sim", example+"/fleet.yml",
						"-e", "@"+file, "--vault-id", "pw", flags)
					if file == "clear.yml" {
						cmd.Args = append(cmd.Args, "-e", "@empty.yml")
					}
					cmd.Dir = dir
					cmd.Env = []string{"HOME=" + dir}
					must(cmd.Output())(b)
					used[file] = append(used[file], cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
				}
			}
			middle := func(file string) float64 { return slices.Sorted(slices.Values(used[file]))[20].Seconds() }
			b.ReportMetric(1000*middle("clear.yml"), "clear-cpu-ms")
			b.ReportMetric(1000*middle("vault.yml"), "masked-cpu-ms")
		})
	}
}
