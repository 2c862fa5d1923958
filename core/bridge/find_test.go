package bridge

import (
	"os"
	"testing"
)

func TestOneFolderServesTwoKinds(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(dir+"/hello.sh", nil, 0o644); err != nil {
		t.Fatal(err)
	}
	b := New(Options{PluginPaths: map[Kind][]string{Filters: {dir}, Modules: {dir}}})
	if filter, module := b.Own(Filters, "hello"), b.Own(Modules, "hello"); filter != "" || module == "" {
		t.Errorf("got the filter %q and the module %q", filter, module)
	}
}
