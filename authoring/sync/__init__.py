"""The steps of an import, which `authoring.importing` takes one after another."""
