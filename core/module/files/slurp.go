package files

import (
	_ "embed"
	"encoding/base64"
	"unicode/utf8"

	"shevek/core/module"
	"shevek/core/system"
)

//go:embed slurp.yml
var slurpDoc string

// Slurp is the slurp module.
func Slurp() module.Definition { return module.Define(slurpDoc, runSlurp) }

type sourceArgs struct {
	Src string `arg:"src"`
}

type slurpArgs struct {
	sourceArgs
	Armor bool `arg:"armor"`
}

func runSlurp(t *module.Context, a slurpArgs) (module.Result, error) {
	file, err := t.Inspect(system.PathQuery{Path: a.Src, Content: true, MaxContent: system.MaxReply})
	if err == nil {
		err = module.CheckReadable(a.Src, file)
	}
	if err != nil {
		return module.Result{}, err
	}
	if file.Followed().Size > system.MaxReply {
		return module.Result{}, module.Failf("%s is longer than %d MiB, which is the limit of a result. Use fetch.", a.Src, system.MaxReply>>20)
	}
	if !a.Armor && !utf8.Valid(file.Data) {
		return module.Result{}, module.Failf("%s is not UTF-8 text. Leave armor on, or use fetch.", a.Src)
	}
	if !a.Armor {
		return module.Result{Data: module.Fields("content", string(file.Data), "source", a.Src, "encoding", "utf-8")}, nil
	}
	return module.Result{Data: module.Fields("content", base64.StdEncoding.EncodeToString(file.Data), "source", a.Src, "encoding", "base64")}, nil
}
