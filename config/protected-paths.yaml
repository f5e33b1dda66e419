# Paths that a machine's patch may not touch, on top of the built-in ones (workflows, manifests, lock
# files, CODEOWNERS, agent instructions, this folder). Letter case is ignored.
#
#   infra/            a folder, from the repository's root
#   db/schema.sql     one file, from the root
#   "*.gen.cs"        a file or folder name at any depth; one * is allowed
protected_paths: []
