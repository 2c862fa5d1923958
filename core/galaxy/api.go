package galaxy

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// api is what a server says of itself.
type api struct {
	root     string
	Versions map[string]string `json:"available_versions"` // to paths under root
	err      error
}

// endpoint returns the address of a version of the API. A server's address may lack "api/".
func (s *Server) endpoint(ctx context.Context, version string) (string, error) {
	s.discover.Do(func() {
		s.api.root = s.URL
		s.api.err = s.getJSON(ctx, s.URL, &s.api)
		if base := strings.TrimRight(s.URL, "/"); s.api.Versions == nil && !strings.HasSuffix(base, "/api") {
			s.api.root = base + "/api"
			if err := s.getJSON(ctx, s.api.root+"/", &s.api); s.api.err == nil || !isNotFound(err) {
				s.api.err = err
			}
		}
	})
	path, offered := s.api.Versions[version]
	if s.api.err != nil {
		return "", fmt.Errorf("Error when finding available api versions from %s: %s", s.Name, s.api.err.Error())
	} else if !offered {
		return "", fmt.Errorf("The server %s (%s) does not offer version %s of the Galaxy API.", s.Name, redacted(s.URL), version)
	}
	return strings.TrimRight(s.api.root, "/") + "/" + strings.Trim(path, "/"), nil
}

// getPages joins the pages of a list, in the layout of any version of the API.
func getPages[T any](ctx context.Context, s *Server, address string) (all []T, err error) {
	for seen := map[string]bool{}; !seen[address]; {
		seen[address] = true
		var page struct {
			Data, Results []T
			Links         struct{ Next string }
			Next          string
			NextLink      string `json:"next_link"`
		}
		if err := s.getJSON(ctx, address, &page); err != nil {
			return nil, err
		}
		all = slices.Concat(all, page.Data, page.Results)
		next := cmp.Or(page.Links.Next, page.NextLink, page.Next)
		if next == "" {
			return all, nil
		}
		if address, err = follow(address, next); err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("The pages at %s lead in a circle.", redacted(address))
}

// follow returns the address of a link in the answer from another.
func follow(from, link string) (string, error) {
	u, err := url.Parse(from)
	if err == nil {
		u, err = u.Parse(link)
	}
	if err != nil {
		return "", err
	}
	return u.String(), nil
}

func (s *Server) versionsAddress(ctx context.Context, collection string) (string, error) {
	endpoint, err := s.endpoint(ctx, "v3")
	return endpoint + "/collections/" + strings.Replace(collection, ".", "/", 1) + "/versions/", err
}

// collectionVersions returns none for a collection that the server does not have.
func (s *Server) collectionVersions(ctx context.Context, name string) (versions []string, err error) {
	address, err := s.versionsAddress(ctx, name)
	if err != nil {
		return nil, err
	}
	listed, err := getPages[struct{ Version string }](ctx, s, address+"?limit=100")
	if isNotFound(err) {
		return nil, nil
	}
	for _, entry := range listed {
		if isVersion(entry.Version) {
			versions = append(versions, entry.Version)
		}
	}
	return versions, err
}

// release is one version of a collection on a server.
type release struct {
	Href        string
	DownloadURL string `json:"download_url"`
	Artifact    struct{ SHA256 string }
	Metadata    struct{ Dependencies map[string]Range }
	Signatures  json.RawMessage
}

func (s *Server) release(ctx context.Context, name, version string) (*release, error) {
	address, err := s.versionsAddress(ctx, name)
	if err != nil {
		return nil, err
	}
	address += url.PathEscape(version) + "/"
	r := &release{}
	if err := s.getJSON(ctx, address, r); err != nil {
		return nil, fmt.Errorf("Error when getting %s:%s from %s: %w", name, version, s.Name, err)
	}
	r.DownloadURL, err = follow(address, r.DownloadURL)
	return r, err
}

// roleArchive returns the address of a role, and its version, which is the newest if none is given.
func (s *Server) roleArchive(ctx context.Context, owner, name, version string) (address, chosen string, err error) {
	endpoint, err := s.endpoint(ctx, "v1")
	if err != nil {
		return "", "", err
	}
	var found struct {
		Results []struct {
			ID     json.Number
			User   string `json:"github_user"`
			Repo   string `json:"github_repo"`
			Branch string `json:"github_branch"`
		}
	}
	if err := s.getJSON(ctx, endpoint+"/roles/?owner__username="+url.QueryEscape(owner)+"&name="+url.QueryEscape(name), &found); err != nil {
		return "", "", err
	} else if len(found.Results) == 0 {
		return "", "", fmt.Errorf("- sorry, %s.%s was not found on %s.", owner, name, redacted(s.api.root))
	}
	role := found.Results[0]
	versions, err := getPages[struct {
		Name        string
		DownloadURL string `json:"download_url"`
	}](ctx, s, endpoint+"/roles/"+role.ID.String()+"/versions/?page_size=50")
	if err != nil {
		return "", "", err
	}
	var names []string
	for _, v := range versions {
		names = append(names, v.Name)
	}
	branch := cmp.Or(role.Branch, "master")
	switch {
	case len(names) == 0:
		version = cmp.Or(version, branch)
	case version == "":
		version = slices.MaxFunc(names, compareVersions)
	case !slices.Contains(names, version) && version != branch && version != "master":
		return "", "", fmt.Errorf("- the specified version (%s) of %s.%s was not found in the list of available versions (%s).", version, owner, name, strings.Join(names, ", "))
	}
	if i := slices.Index(names, version); i >= 0 && versions[i].DownloadURL != "" {
		address, err = follow(endpoint, versions[i].DownloadURL)
		return address, version, err
	}
	return fmt.Sprintf("https://github.com/%s/%s/archive/%s.tar.gz", role.User, role.Repo, version), version, nil
}
