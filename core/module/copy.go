package module

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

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
	fileAttrs
}

// maxDiffSize is the size above which a diff leaves content out.
const maxDiffSize = 104448

// copyTask is one run of the copy module.
type copyTask struct {
	*task
	copyArgs
	up      *Upload
	name    string // of the source, for a dest that is a folder
	sums           // of the source; md5 is known only once it has been read
	content replacement
}

func runCopy(t *task, a copyArgs) (Result, error) {
	c := &copyTask{task: t, copyArgs: a, up: t.Upload}
	switch {
	case a.Dest == "":
		return Result{}, failf("dest is required")
	case c.up != nil && c.up.Tree != nil:
		return c.fromTree()
	case c.up != nil:
		return c.fromController()
	case a.Src == "":
		return Result{}, failf("src (or content) is required")
	case !a.RemoteSrc:
		return Result{}, failf("the content of %s was not sent to the node", a.Src)
	}
	return c.fromNode()
}

// examine asks for all that copy needs to know of a destination.
func examine(path string) system.PathQuery { return system.PathQuery{Path: path, Sum: "sha1"} }

// fromController gives the results of Ansible's copy action, which looks at the
// destination first and runs the module only if the content differs.
func (c *copyTask) fromController() (Result, error) {
	up := c.up
	c.name, c.sha1, c.content.open = up.Name, up.SHA1, c.checked(up.Open, up.SHA1, &c.sums)
	path, file, err := c.findDest()
	switch {
	case err != nil:
		return Result{}, err
	case !c.Force && file.Err == nil && (!c.Follow || file.Followed() != nil):
		c.undescribed = true
		return Result{Data: fields("dest", c.Dest, "src", cmp.Or(up.Label, c.Dest))}, nil
	case file.Sum == up.SHA1 && (c.Follow || !isLink(file)):
		return c.keepContent(path, file)
	}
	diffs := value.NewList()
	if c.Diff {
		diff, err := c.uploadDiff(path)
		if err != nil {
			return Result{}, err
		}
		diffs.Items = append(diffs.Items, diff)
	}
	if c.Check {
		return Result{Changed: true, Data: fields("diff", diffs)}, nil
	}
	res, err := c.placeFile()
	if f, ok := errors.AsType[*failure](err); ok {
		f.data = fields("diff", diffs).Update(f.data).Set("checksum", value.Str(up.SHA1))
	}
	res.Data = fields("diff", diffs).Update(res.Data)
	return res, err
}

// findDest returns the path that an upload is for, and what is there.
func (c *copyTask) findDest() (string, *system.File, error) {
	path := c.Dest
	var file *system.File
	var err error
	if !strings.HasSuffix(path, "/") {
		if file, err = c.inspect(examine(path)); err != nil {
			return "", nil, err
		}
	}
	if file == nil || isDir(file) && (c.Follow || !isLink(file)) {
		if c.name == "" {
			return "", nil, failf("can not use content with a dir as dest").with("diff", value.NewList())
		}
		path = ospath.Join(path, c.name)
		if file, err = c.inspect(examine(path)); err != nil {
			return "", nil, err
		}
	}
	if file.Err != nil && file.Err.Errno != system.ENOENT {
		return "", nil, failf("Task failed: Failed to get information on remote file (%s): %s", path, file.Err.Reason())
	}
	return path, file, nil
}

// keepContent sets the attributes of a file that has the right content.
func (c *copyTask) keepContent(path string, file *system.File) (Result, error) {
	if isLink(file) {
		path = file.Real
	}
	var diff stateDiff
	diff.note("path", path, path)
	if stateOf(c.seen[path]) == "hard" {
		diff.note("state", "hard", "file")
	}
	changed, err := c.setAttrs(path, c.fileAttrs, &diff)
	if err != nil {
		return Result{}, err
	}
	data := fields("diff", value.NewList(), "path", path)
	if c.Diff {
		data.Set("diff", diff.value())
	}
	c.describePath(data)
	return Result{Changed: changed, Data: data.Update(fields("checksum", c.sha1, "dest", path))}, nil
}

func (c *copyTask) uploadDiff(path string) (*value.Map, error) {
	a, err := c.sys.Read(c.ctx, system.Query{Paths: []system.PathQuery{{Path: path, Content: true, MaxContent: maxDiffSize}}})
	if err != nil {
		return nil, c.note(err)
	}
	var diff *value.Map
	switch old := &a.Paths[0]; {
	case old.Followed() == nil:
		diff = fields("before", "")
	case bytes.IndexByte(old.Data[:min(len(old.Data), 8192)], 0) >= 0:
		diff = fields("dst_binary", 1)
	case old.Followed().Size > maxDiffSize:
		diff = fields("dst_larger", maxDiffSize)
	default:
		diff = fields("before_header", path, "before", old.Data)
	}
	if c.up.Size > maxDiffSize {
		return diff.Set("src_larger", value.NewInt(maxDiffSize)), nil
	}
	content, err := c.up.Bytes()
	if bytes.IndexByte(content, 0) >= 0 {
		return diff.Set("src_binary", value.NewInt(1)), c.note(err)
	}
	return diff.Update(fields("after_header", cmp.Or(c.up.Label, path), "after", content)), c.note(err)
}

func (c *copyTask) fromNode() (Result, error) {
	a, err := c.read(system.Query{Paths: slices.Concat(topQueries(c.Src), topQueries(c.Dest), []system.PathQuery{
		{Path: c.Src, Sum: "md5"}, {Path: c.Src, Sum: "sha1", Access: true}, examine(c.Dest),
	})})
	if err != nil {
		return Result{}, err
	}
	a.Paths = a.Paths[len(a.Paths)-3:]
	source := &a.Paths[1]
	switch {
	case source.Followed() == nil:
		return Result{}, failf("Source %s not found", c.Src)
	case !source.Readable:
		return Result{}, failf("Source %s not readable", c.Src)
	}
	if text, ok := c.Mode.(value.String); ok && text.Text == "preserve" {
		c.Mode = value.Str(octal(source.Followed().Perm))
	}
	if isDir(source) {
		return c.copyTree(source, &a.Paths[2])
	}
	if source.Sum == "" {
		return Result{}, failf("Cannot copy invalid source '%s': not a file", c.Src)
	}
	c.name, c.sha1, c.md5, c.content.from = ospath.Base(c.Src), source.Sum, a.Paths[0].Sum, c.Src
	return c.placeFile()
}

// placeFile is Ansible's copy module, for a source that is a file.
func (c *copyTask) placeFile() (Result, error) {
	if c.Checksum != "" && c.Checksum != c.sha1 {
		return Result{}, wrongChecksum(c.sha1, c.Checksum)
	}
	path, file, err := c.resolveDest()
	if err != nil {
		return Result{}, err
	}
	if !c.Force && file.Followed() != nil {
		return Result{Data: fields("msg", "file already exists", "src", c.Src, "dest", path)}, nil
	}
	if file.Sum != "" && isLink(file) && c.Follow {
		path, file = file.Real, &system.File{Info: *file.Target, Sum: file.Sum}
	}
	res := Result{Changed: file.Sum != c.sha1 || isLink(file)}
	var backup string
	switch {
	case !res.Changed:
		res.Changed, err = c.setAttrs(path, c.fileAttrs, nil)
	case !c.Check:
		backup, err = c.overwrite(path, file)
	}
	res.Data = fields("dest", path, "src", cmp.Or(c.content.from, c.content.temp, c.Src), "md5sum", c.md5, "checksum", c.sha1)
	noteBackup(res.Data, backup)
	return res, err
}

// resolveDest returns the path of the file to write, having made the folder that
// a dest with a final slash names.
func (c *copyTask) resolveDest() (string, *system.File, error) {
	path, file := c.Dest, c.seen[c.Dest]
	if strings.HasSuffix(path, "/") || file != nil && isDir(file) {
		path = ospath.Join(path, c.name)
	}
	var err error
	if file = c.seen[path]; file == nil {
		if file, err = c.inspect(examine(path)); err != nil {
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
		attrs := c.fileAttrs
		attrs.Mode = c.DirMode
		return path, file, c.makeDirs(ospath.Dir(path), attrs, nil)
	}
	dir := cmp.Or(ospath.Dir(path), ".")
	folder, err := c.lstat(dir)
	switch {
	case err != nil:
		return "", nil, err
	case folder.Err != nil && folder.Err.Errno == system.EACCES:
		return "", nil, failf("Destination directory %s is not accessible", dir)
	case folder.Followed() == nil:
		return "", nil, failf("Destination directory %s does not exist", dir)
	}
	return path, file, nil
}

func (c *copyTask) overwrite(path string, file *system.File) (backup string, err error) {
	if c.Backup && file.Followed() != nil {
		if backup, err = c.backUp(path, file.Followed()); err != nil {
			return "", err
		}
	}
	r := &c.content
	r.dest, r.attrs, r.validate = path, c.fileAttrs, c.Validate
	if file.Err == nil && !isLink(file) {
		r.old = &file.Info
	}
	r.rejected = func(out system.Output) *failure {
		return failf("failed to validate").with("exit_status", out.Code, "stdout", out.Stdout, "stderr", out.Stderr)
	}
	return backup, c.replace(r)
}
