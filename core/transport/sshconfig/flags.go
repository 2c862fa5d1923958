package sshconfig

import (
	"fmt"
	"strings"
)

// CommandLine is the Where of an option that is from no file.
const CommandLine = "command-line"

// flagsWithValue are the letters of ssh's flags that take one.
const flagsWithValue = "BbcDEeFIiJLlmOoPpQRSWw"

// flagOption returns the option that a flag stands for. overrides says that the flag
// beats an earlier value, which an option does not.
func flagOption(flag byte) (option string, overrides bool) {
	switch flag {
	case 'i':
		return "IdentityFile", false
	case 'l':
		return "User", false
	case 'p':
		return "Port", false
	case 'J':
		return "ProxyJump", false
	case 'P':
		return "Tag", false
	case 'b':
		return "BindAddress", true
	case 'c':
		return "Ciphers", true
	case 'm':
		return "MACs", true
	case 'S':
		return "ControlPath", true
	case 'M':
		return "ControlMaster yes", true
	case '4':
		return "AddressFamily inet", true
	case '6':
		return "AddressFamily inet6", true
	case 'A':
		return "ForwardAgent yes", true
	case 'a':
		return "ForwardAgent no", true
	case 'X', 'Y':
		return "ForwardX11 yes", true
	case 'x':
		return "ForwardX11 no", true
	case 'k':
		return "GSSAPIDelegateCredentials no", true
	}
	return "", false
}

// addFlags reads ssh's command line, less the host and the command.
func (c *Config) addFlags(args []string) error {
	for i := 0; i < len(args); i++ {
		letters, isFlag := strings.CutPrefix(args[i], "-")
		if !isFlag || letters == "" {
			return fmt.Errorf("%s: %q is not an option", CommandLine, args[i])
		}
		for letters != "" {
			flag := letters[0]
			text := ""
			letters = letters[1:]
			if strings.IndexByte(flagsWithValue, flag) >= 0 {
				text = letters
				letters = ""
				if text == "" {
					i++
					if i == len(args) {
						return fmt.Errorf("%s: option requires an argument -- %c", CommandLine, flag)
					}
					text = args[i]
				}
			}
			if err := c.addFlag(flag, text); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Config) addFlag(flag byte, text string) error {
	switch flag {
	case 'F':
		c.File = text
		return nil
	case '2', 'C', 'q', 'v', 'y', 't', 'T', 'e': // about ssh's own process, or the terminal, which each command chooses
		return nil
	case 'o':
		l, err := parseLine(text, CommandLine)
		if l.Key == "host" || l.Key == "match" || l.Key == "include" {
			return l.Errorf("%s directive not supported as a command-line option", l.Name)
		} else if err == nil && l.Key != "" {
			c.add(l)
		}
		return err
	}
	option, overrides := flagOption(flag)
	if option == "" {
		c.Unread = append(c.Unread, "the flag -"+string(flag))
		return nil
	}
	name, fixed, _ := strings.Cut(option, " ")
	l := Line{Name: name, Key: strings.ToLower(name), Words: []string{fixed + text}, Text: fixed + text, Where: CommandLine}
	if overrides {
		c.lines = append([]Line{l}, c.lines...)
	} else {
		c.add(l)
	}
	return nil
}
