package packages

import (
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/strs"
	"shevek/core/value"
)

var passwordInURL = value.LazyRegexp(`://[^/:\s]*:[^/\s]*@`)

// withoutPasswords returns pip's command line without the URLs that have a password. The
// index and the proxy go to its environment, and the rest to a private requirements file.
func (p *pipTask) withoutPasswords(argv []string) ([]string, error) {
	variables := map[string]string{"-i": "PIP_INDEX_URL", "--index-url": "PIP_INDEX_URL", "--proxy": "PIP_PROXY"}
	inFile := []string{"--extra-index-url", "-f", "--find-links", "-e", "--editable", "-r", "--requirement", "-c", "--constraint"}
	isolated := slices.Contains(argv, "--isolated") // pip then ignores its environment
	var kept, lines module.Argv
	for i := 0; i < len(argv); i++ {
		given := argv[i : i+1]
		flag, text, joined := strings.Cut(argv[i], "=")
		takesURL := variables[flag] != "" || slices.Contains(inFile, flag)
		if takesURL && !joined && i+1 < len(argv) {
			given = argv[i : i+2]
			i++
			text = argv[i]
		}
		switch {
		case !passwordInURL().MatchString(argv[i]):
			kept.Add(given...)
		case variables[flag] != "" && !isolated:
			p.env = append(p.env, variables[flag]+"="+text)
		case takesURL && flag != "--proxy":
			lines.Add(flag + " " + text)
		case !strings.HasPrefix(flag, "-"):
			lines.Add(argv[i])
		default:
			kept.Add(given...)
		}
	}
	if lines == nil {
		return kept, nil
	}
	file, err := p.SaveScratch("requirements.txt", module.TextOpener(strs.JoinLines(lines)))
	return append(kept, "-r", file), err
}
