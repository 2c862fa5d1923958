module: zypper
short_description: Install, upgrade or remove packages with zypper
options:
  name:
    description: >-
      The packages. Each is a name, perhaps with a version as in a>=2, or the path or URL of an rpm file. One that starts with - or ~
      is removed in the same transaction. With latest or dist-upgrade, * is all.
    type: list
    elements: str
    required: true
    aliases: [pkg]
  state:
    description: What to do with them. installed means present, and removed means absent.
    type: str
    default: present
    choices: [absent, installed, latest, present, removed, dist-upgrade]
  type:
    description: What the names are names of.
    type: str
    default: package
    choices: [package, patch, pattern, product, srcpackage, application]
  update_cache: {description: "Refresh the repositories first, except in check mode.", type: bool, default: false, aliases: [refresh]}
  disable_gpg_check: {description: Accept packages without a known signature., type: bool, default: false}
  auto_import_keys: {description: Trust the new keys of repositories., type: bool, default: false}
  disable_recommends: {description: Leave out recommended packages., type: bool, default: true}
  force: {description: "Allow a downgrade, another vendor or another architecture.", type: bool, default: false}
  force_resolution: {description: Let zypper choose a way out of a conflict., type: bool, default: false}
  oldpackage: {description: Allow a downgrade. A name with a version implies it., type: bool, default: false}
  replacefiles: {description: Overwrite the files of other packages., type: bool, default: false}
  allow_vendor_change: {description: "With dist-upgrade, allow a package to come from another vendor.", type: bool, default: false}
  clean_deps: {description: Also remove what only the removed packages needed., type: bool, default: false}
  skip_post_errors: {description: Do not fail for a package's script that has failed., type: bool, default: false}
  simple_errors: {description: "On failure, give zypper's messages in place of its XML.", type: bool, default: false}
  quiet: {description: Have zypper say less., type: bool, default: true}
  extra_args: {description: "More options for zypper's command, with spaces between.", type: str}
  extra_args_precommand: {description: "More options for zypper itself, with spaces between.", type: str}
