module: dnf5
short_description: Install, upgrade or remove packages with dnf5
options:
  auto_install_module_deps:
    description: Makes no difference, because no Python is used.
    type: bool
    default: true
extends_documentation_fragment: [dnf]
mutually_exclusive: [[name, list], [best, nobest]]
