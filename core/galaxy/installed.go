package galaxy

import (
	"os"
	"path/filepath"
	"strings"

	"shevek/core/value"
)

const installInfo = "meta/.galaxy_install_info"

// Installed is a role or a collection on disk.
type Installed struct {
	Name, Version string // a role's version may be "", and a collection's "*"
	Dir           string
	Fault         error // why a collection's version is unknown
	needs         map[string]Range
}

// CollectionsFolder returns the folder ansible_collections of a collections path, which may be that folder.
func CollectionsFolder(path string) string {
	path = filepath.Clean(path)
	if filepath.Base(path) == "ansible_collections" {
		return path
	}
	return filepath.Join(path, "ansible_collections")
}

func subfolders(dir string) (names []string) {
	listed, _ := os.ReadDir(dir) // a path that is configured need not exist
	for _, entry := range listed {
		if !strings.HasPrefix(entry.Name(), ".") && entry.Name() != "__pycache__" && isDir(filepath.Join(dir, entry.Name())) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// ListCollections returns those in a folder ansible_collections.
func ListCollections(folder string) (found []Installed) {
	for _, namespace := range subfolders(folder) {
		for _, name := range subfolders(filepath.Join(folder, namespace)) {
			if c, ok := FindCollection(folder, namespace+"."+name); ok {
				found = append(found, c)
			}
		}
	}
	return found
}

// FindCollection looks for one collection in a folder ansible_collections.
func FindCollection(folder, name string) (Installed, bool) {
	dir := collectionDir(folder, name)
	if !IsCollectionName(name) || !isDir(dir) {
		return Installed{}, false
	}
	id, err := describe(dir)
	if err != nil {
		id = identity{name: name, version: unknownVersion}
	}
	return Installed{Name: id.name, Version: id.version, Dir: dir, Fault: err, needs: id.needs}, true
}

func collectionDir(folder, name string) string {
	return filepath.Join(folder, strings.Replace(name, ".", "/", 1))
}

// ListRoles returns those in a folder.
func ListRoles(folder string) (found []Installed) {
	for _, name := range subfolders(folder) {
		if role, ok := FindRole(folder, name); ok {
			found = append(found, role)
		}
	}
	return found
}

// FindRole looks for one role in a folder. As for ansible-galaxy, it must have metadata.
func FindRole(folder, name string) (Installed, bool) {
	dir := filepath.Join(folder, name)
	version, _ := installedVersion(dir)
	meta, _ := readMeta(dir, "main")
	return Installed{Name: name, Version: Role{Version: version}.version(), Dir: dir}, meta != nil && value.Truth(meta)
}

func metaFile(role, stem string) string {
	for _, extension := range []string{".yml", ".yaml"} {
		if file := filepath.Join(role, "meta", stem+extension); isFile(file) {
			return file
		}
	}
	return ""
}

// readMeta returns nil if the role has no such file.
func readMeta(role, stem string) (value.Value, error) {
	if file := metaFile(role, stem); file != "" {
		return value.Reader{KeepNumerals: true}.File(file)
	}
	return nil, nil
}

// readInstallInfo returns nil for a role that neither ansible-galaxy nor Shevek installed.
func readInstallInfo(role string) *value.Map {
	data, _ := value.Reader{}.File(filepath.Join(role, installInfo))
	info, _ := data.(*value.Map)
	return info
}

// installedVersion is false for such a role.
func installedVersion(role string) (value.Value, bool) {
	if version, ok := readInstallInfo(role).Get("version"); ok {
		return version, true
	}
	return value.Null{}, false
}
