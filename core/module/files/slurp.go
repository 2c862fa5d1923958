package files

import (
	_ "embed"
	"encoding/base64"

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

func runSlurp(t *module.Context, a sourceArgs) (module.Result, error) {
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
	return module.Result{Data: module.Fields("content", base64.StdEncoding.EncodeToString(file.Data), "source", a.Src, "encoding", "base64")}, nil
}
