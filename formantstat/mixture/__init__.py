"""The mclust workflow, knowing nothing of speech."""
