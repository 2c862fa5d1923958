package module

import (
	"slices"
	"strings"

	"shevek/core/value"
)

var passwordInURL = value.LazyRegexp(`://[^/:\s]*:[^/\s]*@`)

// withoutPasswords returns pip's command line without the URLs that have a password. The
// index and the proxy go to its environment, and the rest to a private requirements file.
func (p *pipTask) withoutPasswords(argv []string) ([]string, error) {
	variables := map[string]string{"-i": "PIP_INDEX_URL", "--index-url": "PIP_INDEX_URL", "--proxy": "PIP_PROXY"}
	inFile := []string{"--extra-index-url", "-f", "--find-links", "-e", "--editable", "-r", "--requirement", "-c", "--constraint"}
	isolated := slices.Contains(argv, "--isolated") // pip then ignores its environment
	var kept, lines words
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
			kept.add(given...)
		case variables[flag] != "" && !isolated:
			p.env = append(p.env, variables[flag]+"="+text)
		case takesURL && flag != "--proxy":
			lines.add(flag + " " + text)
		case !strings.HasPrefix(flag, "-"):
			lines.add(argv[i])
		default:
			kept.add(given...)
		}
	}
	if lines == nil {
		return kept, nil
	}
	file, err := p.stage("requirements.txt", textOpener(unlines(lines)))
	return append(kept, "-r", file), err
}
