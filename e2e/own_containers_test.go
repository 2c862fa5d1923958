//go:build containers

package e2e

import "testing"

// TestOwnFeaturesInSandbox runs the scripts that need root, each in a fresh container.
func TestOwnFeaturesInSandbox(t *testing.T) {
	needDocker(t)
	for _, s := range ownScripts(t) {
		if !s.sandboxed {
			continue
		}
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			box := startSandbox(t, s.needs)
			box.install(t, userlands()[0], nil)
			writeFiles(t, box.root, s.files)
			out := must(box.Run(t.Context(), box.root, "env", "LC_ALL=C.UTF-8", "bash", "-c", s.script))(t)
			must(box.Run(t.Context(), box.root, "find", ".", "-mindepth", "1", "-delete"))(t) // root's files
			s.compare(t, box.root, out.Stdout)
		})
	}
}
