package galaxy

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"shevek/core/value"
)

const (
	manifestFile   = "MANIFEST.json"
	filesFile      = "FILES.json"
	sourceFile     = "galaxy.yml"
	unknownVersion = "*"
)

// identity is what a collection says of itself.
type identity struct {
	name, version string
	needs         map[string]Range
}

func (id identity) String() string { return id.name + ":" + id.version }

// readInfo reads a built collection's manifest, or else its galaxy.yml, and says which.
func readInfo(dir string) (info *value.Map, file string, err error) {
	file = manifestFile
	if !isFile(filepath.Join(dir, file)) {
		file = sourceFile
		if !isFile(filepath.Join(dir, file)) {
			return nil, "", fmt.Errorf("it has neither %s nor %s", manifestFile, sourceFile)
		}
	}
	data, err := value.Reader{KeepNumerals: file == sourceFile}.File(filepath.Join(dir, file))
	info, _ = data.(*value.Map)
	if file == manifestFile {
		info = value.Field[*value.Map](info, "collection_info")
	}
	return info, file, err
}

func describe(dir string) (identity, error) {
	info, file, err := readInfo(dir)
	if err != nil {
		return identity{}, err
	}
	id := identity{text(info, "namespace") + "." + text(info, "name"), cmp.Or(text(info, "version"), unknownVersion), map[string]Range{}}
	needs := value.Field[*value.Map](info, "dependencies")
	for _, name := range needs.Names() {
		id.needs[name] = Range(cmp.Or(text(needs, name), "*"))
	}
	if !IsCollectionName(id.name) {
		return id, fmt.Errorf("its %s gives '%s' as namespace and name", file, id.name)
	}
	return id, nil
}

// listedFile is an entry of FILES.json.
type listedFile struct {
	Name     string  `json:"name"`
	Type     string  `json:"ftype"`
	SumType  *string `json:"chksum_type"`
	Checksum *string `json:"chksum_sha256"`
	Format   int     `json:"format"`
}

type fileList struct {
	Files  []listedFile `json:"files"`
	Format int          `json:"format"`
}

func readJSON(file string, into any) error {
	data, err := value.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return fmt.Errorf("cannot read its %s: %w", filepath.Base(file), err)
	}
	return nil
}

func checksum(file string) (string, error) {
	f, err := os.Open(file)
	if err != nil {
		return "", err
	}
	defer f.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, f)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// settle holds an unpacked collection to its list of files: it verifies those that are listed,
// removes the others, and sets the modes.
func settle(dir string) error {
	var manifest struct {
		List listedFile `json:"file_manifest_file"`
	}
	var list fileList
	if err := cmp.Or(readJSON(filepath.Join(dir, manifestFile), &manifest), readJSON(filepath.Join(dir, filesFile), &list)); err != nil {
		return err
	}
	keep := map[string]bool{".": true, manifestFile: true, filesFile: true}
	for _, listed := range append(list.Files, manifest.List) {
		if !filepath.IsLocal(listed.Name) {
			return fmt.Errorf("it lists '%s', which is outside the collection", listed.Name)
		}
		for name := filepath.Clean(listed.Name); !keep[name]; name = filepath.Dir(name) {
			keep[name] = true
		}
		if listed.Type != "file" {
			continue
		}
		if sum, err := checksum(filepath.Join(dir, listed.Name)); err != nil {
			return fmt.Errorf("it lacks '%s', which it lists", listed.Name)
		} else if listed.Checksum != nil && sum != *listed.Checksum {
			return fmt.Errorf("Checksum mismatch for '%s' inside collection", listed.Name)
		}
	}
	return cmp.Or(os.Chmod(dir, 0o755), walk(dir, func(name string, entry fs.DirEntry) error {
		info, err := entry.Info()
		switch path := filepath.Join(dir, name); {
		case err != nil || keep[name] && entry.Type() == fs.ModeSymlink:
			return err
		case keep[name]:
			return os.Chmod(path, plainMode(info))
		case entry.IsDir():
			return cmp.Or(os.RemoveAll(path), fs.SkipDir)
		default:
			return os.Remove(path)
		}
	}))
}

// plainMode keeps only whether the owner may run a file.
func plainMode(info fs.FileInfo) fs.FileMode {
	if info.IsDir() || info.Mode()&0o100 != 0 {
		return 0o755
	}
	return 0o644
}
