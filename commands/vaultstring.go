package commands

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"shevek/core/value"
	"shevek/vault"
)

type namedSecret struct{ name, text string }

func (r *vaultRun) encryptString() error {
	key, err := r.onlyKey()
	if err != nil {
		return err
	}
	secrets, err := r.stringsToEncrypt()
	if err != nil {
		return err
	}
	var out []byte
	for _, s := range secrets {
		if s.text == "" {
			return optionsErrorf("The text to encrypt is empty.")
		}
		if vault.IsVaulted([]byte(s.text)) {
			return errors.New("The text is already encrypted.")
		}
		sealed, err := r.seal(key, []byte(s.text))
		if err != nil {
			return err
		}
		if s.name != "" {
			out = append(out, yamlKey(s.name)+": "...)
		}
		out = append(out, "!vault |\n"...)
		for line := range strings.Lines(string(sealed)) {
			out = append(out, "          "+line...)
		}
	}
	if path := r.fileOf(r.cfg, "output"); path != "" && path != standardStream {
		err = replaceFiles(fileChange{path: path, data: out, newMode: secretMode})
	} else {
		_, err = r.proc.Stdout.Write(out)
	}
	return r.finish("Encryption successful", err)
}

// yamlKey writes a name so that YAML reads it back as that text. A name may start with the
// spaces that indent it.
func yamlKey(name string) string {
	bare := strings.TrimLeft(name, " ")
	parsed, _ := value.Reader{}.YAML(&value.Source{Text: bare + ": 1"})
	if m, ok := parsed.(*value.Map); ok && m.Len() == 1 && m.Has(bare) {
		return name
	}
	quoted, _ := value.YAML{Style: '"', Width: -1}.Format(value.Str(bare)) // text always has a form
	return strings.TrimSuffix(name, bare) + strings.TrimSuffix(quoted, "\n")
}

// stringsToEncrypt gathers the text from the prompt or standard input, then from the operands.
func (r *vaultRun) stringsToEncrypt() ([]namedSecret, error) {
	texts := slices.DeleteFunc(slices.Clone(r.Args().Slice()), func(arg string) bool { return arg == standardStream })
	fromStdin := len(texts) < r.NArg() || r.IsSet("stdin-name") || r.NArg() == 0 && !r.Bool("prompt")
	var secrets []namedSecret
	switch {
	case fromStdin && r.Bool("prompt"):
		return nil, optionsErrorf("--prompt cannot be used when the text comes from standard input.")
	case fromStdin:
		data, err := r.read(standardStream)
		if err != nil {
			return nil, err
		}
		secrets = append(secrets, namedSecret{r.String("stdin-name"), string(data)})
	case r.Bool("prompt"):
		s, err := r.askString()
		if err != nil {
			return nil, err
		}
		secrets = append(secrets, s)
	}
	names := r.StringSlice("name")
	if len(names) > 0 && len(names) != len(texts) {
		r.console.Warnf("There are %d of --name for %d strings. Standard input is named with --stdin-name.", len(names), len(texts))
	}
	for i, text := range texts {
		s := namedSecret{text: text}
		if i < len(names) {
			s.name = names[i]
		}
		secrets = append(secrets, s)
	}
	return secrets, nil
}

func (r *vaultRun) askString() (s namedSecret, err error) {
	fmt.Fprint(r.proc.Stdout, "Variable name (enter for no name): ")
	if s.name, err = readLine(r.proc.Stdin); err != nil {
		return s, err
	}
	if r.Bool("show-input") {
		fmt.Fprint(r.proc.Stdout, "String to encrypt:")
		s.text, err = readLine(r.proc.Stdin)
	} else {
		s.text, err = r.askSecret("String to encrypt (hidden): ")
	}
	return s, err
}
