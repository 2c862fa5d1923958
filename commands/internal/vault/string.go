package vault

import (
	"fmt"
	"slices"

	"shevek/commands/internal/cmdutil"
	"shevek/core/terminal"
	"shevek/core/vaultfile"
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
			return cmdutil.OptionsErrorf("The text to encrypt is empty.")
		}
		sealed, err := r.SealValue(key, s.name, s.text)
		if err != nil {
			return err
		}
		out = append(out, sealed...)
	}
	if path := cmdutil.ExpandFile(r.Config, r.opts.Output.Value); path != "" && path != cmdutil.StandardStream {
		err = cmdutil.ReplaceFiles(cmdutil.FileChange{Path: path, Data: out, NewMode: vaultfile.Mode})
	} else {
		_, err = r.env.Stdout.Write(out)
	}
	return r.finish("Encryption successful", err)
}

// stringsToEncrypt gathers the text from the prompt or standard input, then from the operands.
func (r *vaultRun) stringsToEncrypt() ([]namedSecret, error) {
	texts := slices.DeleteFunc(slices.Clone(r.opts.Operands), func(arg string) bool { return arg == cmdutil.StandardStream })
	fromStdin := len(texts) < len(r.opts.Operands) || r.opts.StdinName.Given || len(r.opts.Operands) == 0 && !r.opts.Prompt
	var secrets []namedSecret
	switch {
	case fromStdin && r.opts.Prompt:
		return nil, cmdutil.OptionsErrorf("--prompt cannot be used when the text comes from standard input.")
	case fromStdin:
		data, err := r.read(cmdutil.StandardStream)
		if err != nil {
			return nil, err
		}
		secrets = append(secrets, namedSecret{r.opts.StdinName.Value, string(data)})
	case r.opts.Prompt:
		s, err := r.askString()
		if err != nil {
			return nil, err
		}
		secrets = append(secrets, s)
	}
	names := r.opts.Names
	if len(names) > 0 && len(names) != len(texts) {
		r.env.Console.Warnf("There are %d of --name for %d strings. Standard input is named with --stdin-name.", len(names), len(texts))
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
	fmt.Fprint(r.env.Stdout, "Variable name (enter for no name): ")
	if s.name, err = terminal.ReadLine(r.env.Stdin); err != nil {
		return s, err
	}
	if r.opts.ShowInput {
		fmt.Fprint(r.env.Stdout, "String to encrypt:")
		s.text, err = terminal.ReadLine(r.env.Stdin)
	} else {
		s.text, err = r.env.AskSecret("String to encrypt (hidden): ")
	}
	return s, err
}
