package agent

// CachedAgent is a build of this program as nodes keep it, for those who make nodes.
type CachedAgent struct {
	Content []byte
	// Path is where all users' sessions look for it. It and its folder must be root's, with SharedMode.
	Path string
}

// ReadAgent reads the build at path. It fails for one that cannot be an agent.
func ReadAgent(path string) (*CachedAgent, error) {
	build, err := openBinary(path)
	if err != nil {
		return nil, err
	}
	content, err := build.stripped()
	return &CachedAgent{content, SharedFolder + "/" + build.Name}, err
}
