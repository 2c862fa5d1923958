package lab

import (
	"context"

	"github.com/moby/moby/api/types/container"
	"github.com/testcontainers/testcontainers-go"
)

// SandboxRecipe is a node that has real Ansible too.
func SandboxRecipe() Recipe {
	recipe := NodeRecipe()
	recipe.Name = "sandbox"
	recipe.Packages = append(recipe.Packages, "ansible-core", "e2fsprogs", "file")
	return recipe
}

// StartSandbox starts an idle container in which a local run may change packages,
// services and accounts. It has no network, but may make interfaces of its own.
// The shared folders appear in it at the same paths.
func StartSandbox(ctx context.Context, shared ...string) (*Container, error) {
	return start(ctx, SandboxRecipe(), func(config *container.HostConfig) {
		config.NetworkMode, config.CapAdd = "none", []string{"NET_ADMIN"}
		for _, dir := range shared {
			config.Binds = append(config.Binds, dir+":"+dir)
		}
	}, testcontainers.WithCmd("sleep", "infinity"))
}
