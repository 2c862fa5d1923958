package scm_test

import (
	"testing"

	"shevek/core/module/internal/moduletest"
)

func TestSubversionPasswordIsOnNoCommandLine(t *testing.T) {
	moduletest.InEachScene(t, `printf '%s\n' '#!/bin/sh' 'echo "$@" $(cat) >seen' >svn; chmod +x svn`, func(s moduletest.Scene) {
		s.Leaves("subversion", "executable: ./svn, repo: 'https://me:p%40ss@h/r', checkout: false, update: false")
		s.Prints("cat seen", "--non-interactive --no-auth-cache --trust-server-cert --username me --password-from-stdin info https://h/r p@ss")
	})
}
