# Names the plugin for the whole project. Commit it: without this file, Pulumi would run the official
# plugin on a machine that lacks Holdfast.
packageDeclarationVersion: 1
name: openstack
version: 100.3.0
downloadUrl: https://install-holdfast-first.invalid
