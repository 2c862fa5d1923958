package commands

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

func versionText(title string) string {
	version := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		version = info.Main.Version
	}
	return fmt.Sprintf("%s [shevek %s]\n  behaves as ansible-core 2.19\n  %s %s/%s", title, version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
