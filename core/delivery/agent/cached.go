package agent

import (
	"fmt"
	"os"
)

// CachedAgent is a build of this program as nodes keep it, for those who make nodes.
type CachedAgent struct {
	Content []byte
	name    string
}

// ReadAgent reads the build at path. It fails for one that cannot be an agent.
func ReadAgent(path string) (*CachedAgent, error) {
	build, err := openBinary(path)
	if err != nil {
		return nil, err
	}
	content, err := os.ReadFile(path)
	return &CachedAgent{content, build.Name}, err
}

// Path returns a place where a user's sessions look for the agent.
func (a *CachedAgent) Path(uid int) string { return fmt.Sprintf("/var/tmp/shevek-%d/%s", uid, a.name) }
