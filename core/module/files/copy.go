package files

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed copy.yml
var copyDoc string

// Copy is the copy module.
func Copy() module.Definition { return module.Define(copyDoc, runCopy) }

type copyArgs struct {
	Src         string      `arg:"src"`
	Dest        string      `arg:"dest"`
	RemoteSrc   bool        `arg:"remote_src"`
	Force       bool        `arg:"force"`
	Follow      bool        `arg:"follow"`
	LocalFollow *bool       `arg:"local_follow"`
	Backup      bool        `arg:"backup"`
	Validate    string      `arg:"validate"`
	Checksum    string      `arg:"checksum"`
	DirMode     value.Value `arg:"directory_mode"`
	module.FileAttrs
}

// maxDiffSize is the size above which a diff leaves content out.
const maxDiffSize = 104448

// copyTask is one run of the copy module.
type copyTask struct {
	*module.Context
	copyArgs
	up          *module.Upload
	name        string // of the source, for a dest that is a folder
	module.Sums        // of the source; md5 is known only once it has been read
	content     module.Replacement
}

func runCopy(t *module.Context, a copyArgs) (module.Result, error) {
	c := &copyTask{Context: t, copyArgs: a, up: t.Upload}
	switch {
	case a.Dest == "":
		return module.Result{}, module.Failf("dest is required")
	case c.up != nil && c.up.Tree != nil:
		return c.fromTree()
	case c.up != nil:
		return c.fromController()
	case a.Src == "":
		return module.Result{}, module.Failf("src (or content) is required")
	case !a.RemoteSrc:
		return module.Result{}, module.Failf("the content of %s was not sent to the node", a.Src)
	}
	return c.fromNode()
}

// fromController gives the results of Ansible's copy action, which looks at the
// destination first and runs the module only if the content differs.
func (c *copyTask) fromController() (module.Result, error) {
	up := c.up
	c.name = up.Name
	c.SHA1 = up.SHA1
	c.content.Open = c.CheckedOpener(up.Open, up.SHA1, &c.Sums)
	path, file, err := c.findDest()
	switch {
	case err != nil:
		return module.Result{}, err
	case !c.Force && file.Err == nil && (!c.Follow || file.Followed() != nil):
		c.OmitPathAttrs = true
		return module.Result{Data: module.Fields("dest", c.Dest, "src", cmp.Or(up.Label, c.Dest))}, nil
	case file.Sum == up.SHA1 && (c.Follow || !module.IsLink(file)):
		return c.keepContent(path, file)
	}
	diffs := value.NewList()
	if c.Diff {
		diff, err := c.uploadDiff(path)
		if err != nil {
			return module.Result{}, err
		}
		diffs.Items = append(diffs.Items, diff)
	}
	if c.Check {
		return module.Result{Changed: true, Data: module.Fields("diff", diffs)}, nil
	}
	res, err := c.placeFile()
	if f, ok := errors.AsType[*module.Failure](err); ok {
		f.Data = module.Fields("diff", diffs).Update(f.Data).Set("checksum", value.Str(up.SHA1))
	}
	res.Data = module.Fields("diff", diffs).Update(res.Data)
	return res, err
}

// findDest returns the path that an upload is for, and what is there.
func (c *copyTask) findDest() (string, *system.File, error) {
	path := c.Dest
	var file *system.File
	var err error
	if !strings.HasSuffix(path, "/") {
		if file, err = c.Inspect(module.ChecksumOf(path)); err != nil {
			return "", nil, err
		}
	}
	if file == nil || module.IsDir(file) && (c.Follow || !module.IsLink(file)) {
		if c.name == "" {
			return "", nil, module.Failf("can not use content with a dir as dest").With("diff", value.NewList())
		}
		path = ospath.Join(path, c.name)
		if file, err = c.Inspect(module.ChecksumOf(path)); err != nil {
			return "", nil, err
		}
	}
	if file.Err != nil && file.Err.Errno != system.ENOENT {
		return "", nil, module.Abortf("Failed to get information on remote file (%s): %s", path, file.Err.Reason())
	}
	return path, file, nil
}

// keepContent sets the attributes of a file that has the right content.
func (c *copyTask) keepContent(path string, file *system.File) (module.Result, error) {
	if module.IsLink(file) {
		path = file.Real
	}
	var diff module.StateDiff
	diff.Note("path", path, path)
	if module.StateOf(c.Seen[path]) == "hard" {
		diff.Note("state", "hard", "file")
	}
	changed, err := c.SetAttrs(path, c.FileAttrs, &diff)
	if err != nil {
		return module.Result{}, err
	}
	data := module.Fields("diff", value.NewList(), "path", path)
	if c.Diff {
		data.Set("diff", diff.Value())
	}
	c.DescribePath(data)
	return module.Result{Changed: changed, Data: data.Update(module.Fields("checksum", c.SHA1, "dest", path))}, nil
}

func (c *copyTask) uploadDiff(path string) (*value.Map, error) {
	a, err := c.Sys.Read(c.Ctx, system.Query{Paths: []system.PathQuery{{Path: path, Content: true, MaxContent: maxDiffSize}}})
	if err != nil {
		return nil, c.NoteFatal(err)
	}
	var diff *value.Map
	switch old := &a.Paths[0]; {
	case old.Followed() == nil:
		diff = module.Fields("before", "")
	case bytes.IndexByte(old.Data[:min(len(old.Data), 8192)], 0) >= 0:
		diff = module.Fields("dst_binary", 1)
	case old.Followed().Size > maxDiffSize:
		diff = module.Fields("dst_larger", maxDiffSize)
	default:
		diff = module.Fields("before_header", path, "before", old.Data)
	}
	if c.up.Size > maxDiffSize {
		return diff.Set("src_larger", value.NewInt(maxDiffSize)), nil
	}
	content, err := c.up.Bytes()
	if bytes.IndexByte(content, 0) >= 0 {
		return diff.Set("src_binary", value.NewInt(1)), c.NoteFatal(err)
	}
	return diff.Update(module.Fields("after_header", cmp.Or(c.up.Label, path), "after", content)), c.NoteFatal(err)
}

func (c *copyTask) fromNode() (module.Result, error) {
	a, err := c.Read(system.Query{Paths: slices.Concat(module.TopQueries(c.Src), module.TopQueries(c.Dest), []system.PathQuery{
		{Path: c.Src, Sum: "md5"}, {Path: c.Src, Sum: "sha1", Access: true}, module.ChecksumOf(c.Dest),
	})})
	if err != nil {
		return module.Result{}, err
	}
	a.Paths = a.Paths[len(a.Paths)-3:]
	source := &a.Paths[1]
	switch {
	case source.Followed() == nil:
		return module.Result{}, module.Failf("Source %s not found", c.Src)
	case !source.Readable:
		return module.Result{}, module.Failf("Source %s not readable", c.Src)
	}
	if text, ok := c.Mode.(value.String); ok && text.Text == "preserve" {
		c.Mode = value.Str(module.Octal(source.Followed().Perm))
	}
	if module.IsDir(source) {
		return c.copyTree(source, &a.Paths[2])
	}
	if source.Sum == "" {
		return module.Result{}, module.Failf("Cannot copy invalid source '%s': not a file", c.Src)
	}
	c.name = ospath.Base(c.Src)
	c.SHA1 = source.Sum
	c.MD5 = a.Paths[0].Sum
	c.content.From = c.Src
	return c.placeFile()
}

// placeFile is Ansible's copy module, for a source that is a file.
func (c *copyTask) placeFile() (module.Result, error) {
	if c.Checksum != "" && c.Checksum != c.SHA1 {
		return module.Result{}, module.WrongChecksum(c.SHA1, c.Checksum)
	}
	path, file, err := c.resolveDest()
	if err != nil {
		return module.Result{}, err
	}
	if !c.Force && file.Followed() != nil {
		return module.Result{Data: module.Fields("msg", "file already exists", "src", c.Src, "dest", path)}, nil
	}
	if file.Sum != "" && module.IsLink(file) && c.Follow {
		path = file.Real
		file = &system.File{Info: *file.Target, Sum: file.Sum}
	}
	res := module.Result{Changed: file.Sum != c.SHA1 || module.IsLink(file)}
	var backup string
	switch {
	case !res.Changed:
		res.Changed, err = c.SetAttrs(path, c.FileAttrs, nil)
	case !c.Check:
		backup, err = c.overwrite(path, file)
	}
	res.Data = module.Fields("dest", path, "src", cmp.Or(c.content.From, c.content.Temp, c.Src), "md5sum", c.MD5, "checksum", c.SHA1)
	module.NoteBackup(res.Data, backup)
	return res, err
}

// resolveDest returns the path of the file to write, having made the folder that
// a dest with a final slash names.
func (c *copyTask) resolveDest() (string, *system.File, error) {
	path := c.Dest
	file := c.Seen[c.Dest]
	if strings.HasSuffix(path, "/") || file != nil && module.IsDir(file) {
		path = ospath.Join(path, c.name)
	}
	var err error
	file = c.Seen[path]
	if file == nil {
		if file, err = c.Inspect(module.ChecksumOf(path)); err != nil {
			return "", nil, err
		}
	}
	if file.Err == nil {
		return path, file, nil
	}
	if strings.HasSuffix(c.Dest, "/") {
		if c.Check {
			return path, file, nil
		}
		attrs := c.FileAttrs
		attrs.Mode = c.DirMode
		return path, file, c.MakeDirs(ospath.Dir(path), attrs, nil)
	}
	dir := cmp.Or(ospath.Dir(path), ".")
	folder, err := c.Lstat(dir)
	switch {
	case err != nil:
		return "", nil, err
	case folder.Err != nil && folder.Err.Errno == system.EACCES:
		return "", nil, module.Failf("Destination directory %s is not accessible", dir)
	case folder.Followed() == nil:
		return "", nil, module.Failf("Destination directory %s does not exist", dir)
	}
	return path, file, nil
}

func (c *copyTask) overwrite(path string, file *system.File) (backup string, err error) {
	if c.Backup && file.Followed() != nil {
		if backup, err = c.BackUp(path, file.Followed()); err != nil {
			return "", err
		}
	}
	r := &c.content
	r.Dest = path
	r.Attrs = c.FileAttrs
	r.Validate = c.Validate
	if file.Err == nil && !module.IsLink(file) {
		r.Old = &file.Info
	}
	r.Rejected = func(out system.Output) *module.Failure {
		return module.Failf("failed to validate").With("exit_status", out.Code, "stdout", out.Stdout, "stderr", out.Stderr)
	}
	return backup, c.ReplaceFile(r)
}
