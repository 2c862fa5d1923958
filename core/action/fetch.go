package action

import (
	"bufio"
	"context"
	"crypto/md5"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"shevek/core/atomicfile"
	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/module/argspec"
	"shevek/core/value"
)

func runFetch(ctx context.Context, c *Call) (Result, error) {
	if c.Check {
		return Result{Skipped: true, Data: withMsg(value.Str("check mode not (yet) supported for this module"))}, nil
	}
	c.dropUnknownOfFetch()
	o, problem := fetchOptions(c.Args)
	if problem != nil {
		return Refusal(problem), nil
	}
	args := value.NewMap(4).Set("path", o.given("src")).Set("follow", value.Bool(true)).Set("get_mime", value.Bool(false)).Set("get_attributes", value.Bool(false))
	res, err := c.Node.Module(ctx, module.Call{Name: "stat", Args: args})
	if err != nil {
		return Result{}, err
	}
	reported, _ := options{res.Data}.given("stat").(*value.Map)
	stat := options{reported}
	switch {
	case res.Failed:
		return unfetched(o, "Failed to get information on remote file ("+o.text("src")+"): "+options{res.Data}.text("msg"), true), nil
	case !stat.flag("exists"):
		return unfetched(o, "the remote file does not exist, not transferring, ignored", true), nil
	case stat.flag("isdir"):
		return unfetched(o, "remote file is a directory, fetch cannot work on directories", false), nil
	case stat.given("checksum") == nil:
		return unfetched(o, "File is not readable: "+o.text("src"), false), nil
	}
	src := stat.text("path")
	remoteSum := value.Str(stat.text("checksum"))
	dest, problem := c.fetchDest(o, src)
	if problem != nil {
		return Refusal(problem), nil
	}
	if sum, md5sum := localSums(dest); sum == remoteSum.Text {
		return Result{Data: value.NewMap(4).Set("md5sum", value.Str(md5sum)).Set("file", value.Str(src)).Set("dest", value.Str(dest)).Set("checksum", remoteSum)}, nil
	}
	if c.Node.IsSimulated() {
		return c.downloadToSimulated(ctx, o, dest, remoteSum)
	}
	if err := c.Node.MayChangeController(); err != nil {
		return Result{}, err
	}
	return c.download(ctx, o, dest, remoteSum.Text, closedTo(stat.text("mode")))
}

// downloadToSimulated puts the file on the node that stands for the controller.
func (c *Call) downloadToSimulated(ctx context.Context, o options, dest string, remoteSum value.String) (Result, error) {
	var content strings.Builder
	res, err := c.Node.Module(ctx, module.Call{Name: "fetch", Args: c.Args, Download: &content})
	if err != nil || res.Failed {
		return FromModule(res), err
	}
	upload := textUpload(content.String(), false)
	upload.Name = filepath.Base(dest)
	res, err = c.Node.OnController(ctx, module.Call{Name: "copy", Args: value.NewMap(1).Set("dest", value.Str(filepath.Dir(dest)+"/")), Upload: upload})
	if err != nil || res.Failed {
		return FromModule(res), err
	}
	md5sum := md5.Sum([]byte(content.String()))
	return Result{Changed: res.Changed, Data: value.NewMap(5).Set("md5sum", value.Str(hex.EncodeToString(md5sum[:]))).Set("dest", value.Str(dest)).
		Set("remote_md5sum", value.Null{}).Set("checksum", value.Str(upload.SHA1)).Set("remote_checksum", remoteSum).Set("file", o.given("src"))}, nil
}

// dropUnknownOfFetch warns of the options that fetch does not have. Ansible passes over them, so public roles have some.
func (c *Call) dropUnknownOfFetch() {
	fetch, _ := all.Modules().Lookup("fetch")
	for _, name := range c.Args.Names() {
		if fetch.Spec().Option(name) == nil {
			c.Warn(value.Problemf(nil, "fetch has no option '%s', so it has no effect.", name).WithRemedy("Remove it."))
			c.Args = argspec.Without(c.Args, name)
		}
	}
}

func fetchOptions(given *value.Map) (options, *value.Problem) {
	src := options{given}.given("src")
	dest := options{given}.given("dest")
	switch {
	case src == nil || dest == nil:
		return options{}, value.Problemf(nil, "src and dest are required")
	case dest.Type() != "str":
		return options{}, value.Problemf(nil, "Invalid type supplied for dest option, it must be a string")
	case src.Type() != "str":
		return options{}, value.Problemf(nil, "Invalid type supplied for source option, it must be a string")
	}
	spec, _ := all.Modules().Lookup("fetch")
	args, err := spec.Validate(given)
	if err != nil {
		return options{}, value.AsProblem(err)
	}
	return options{args}, nil
}

// unfetched is the result for a source that cannot be had.
func unfetched(o options, why string, missing bool) Result {
	switch {
	case o.flag("fail_on_missing"):
		return failure(withMsg(value.Str(why)))
	case missing:
		return Result{Data: withMsg(value.Str(why)).Set("file", o.given("src"))}
	}
	return Result{Data: withMsg(value.Str(why + ", not transferring, ignored"))}
}

// fetchDest returns where a file goes. The node has had a say in src, so the result
// must be within dest.
func (c *Call) fetchDest(o options, src string) (string, *value.Problem) {
	dest := c.localPath(o.text("dest"))
	var path string
	switch info, err := os.Stat(dest); {
	case !o.flag("flat"):
		host, err := c.Scope.Resolve(value.TrustedStr("{{ inventory_hostname }}"))
		if err != nil {
			return "", value.AsProblem(err)
		}
		dest = filepath.Join(dest, value.Text(host))
		path = filepath.Join(dest, src)
	case strings.HasSuffix(o.text("dest"), "/"):
		path = filepath.Join(dest, filepath.Base(src))
	case err == nil && info.IsDir():
		return "", value.Problemf(nil, "dest is an existing directory, use a trailing slash if you want to fetch src into that directory")
	default:
		return dest, nil
	}
	if inside, err := filepath.Rel(dest, path); err != nil || !filepath.IsLocal(inside) {
		return "", value.Problemf(nil, "Detected directory traversal, expected to be contained in '%s' but got '%s'", dest, path)
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return "", value.Problemf(nil, "calculated dest '%s' is an existing directory, use another path that does not point to an existing directory", path)
	}
	return path, nil
}

// localPath reads a path on the controller, which starts at the playbook's folder.
func (c *Call) localPath(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		path = home + path[1:]
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(c.Paths.Base, path)
	}
	return filepath.Clean(path)
}

// localSums returns the SHA-1 and MD5 of a file, or nothing if it cannot be read.
func localSums(path string) (sha1sum, md5sum string) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", ""
	}
	file, err := os.Open(path)
	if err != nil {
		return "", ""
	}
	defer file.Close()
	first := sha1.New()
	second := md5.New()
	if _, err := io.Copy(io.MultiWriter(first, second), file); err != nil {
		return "", ""
	}
	return hex.EncodeToString(first.Sum(nil)), hex.EncodeToString(second.Sum(nil))
}

// closedTo returns what a file of this mode denies to its group and to others.
func closedTo(mode string) fs.FileMode {
	perm, _ := strconv.ParseUint(mode, 8, 32) // 0 denies all
	return atomicfile.Private &^ fs.FileMode(perm)
}

// download replaces dest, or what it links to, only once the whole file has come.
func (c *Call) download(ctx context.Context, o options, dest, remoteSum string, deny fs.FileMode) (Result, error) {
	if err := os.MkdirAll(filepath.Dir(dest), 0o777); err != nil {
		return Result{}, value.Problemf(nil, "Unable to create local directories '%s': %v", filepath.Dir(dest), errors.Unwrap(err))
	}
	file, err := atomicfile.Create(dest, atomicfile.Options{Deny: deny, AllNames: true})
	if err != nil {
		return Result{}, err
	}
	defer file.Close()
	sha1Hash := sha1.New()
	md5Hash := md5.New()
	sink := bufio.NewWriter(io.MultiWriter(file, sha1Hash, md5Hash)) // which keeps its first error
	res, err := c.Node.Module(ctx, module.Call{Name: "fetch", Args: c.Args, Download: sink})
	if err != nil || res.Failed {
		return FromModule(res), err
	}
	if err := sink.Flush(); err != nil {
		return Result{}, err
	}
	sum := hex.EncodeToString(sha1Hash.Sum(nil))
	md5sum := hex.EncodeToString(md5Hash.Sum(nil))
	data := value.NewMap(5).Set("md5sum", value.Str(md5sum)).Set("dest", value.Str(dest)).Set("remote_md5sum", value.Null{}).
		Set("checksum", value.Str(sum)).Set("remote_checksum", value.Str(remoteSum)).Set("file", o.given("src"))
	if o.flag("validate_checksum") && sum != remoteSum {
		return failure(data.Set("msg", value.Str("checksum mismatch"))), nil
	}
	return Result{Changed: true, Data: data}, atomicfile.Commit(file)
}
