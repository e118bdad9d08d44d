"""From a folder, an archive or objects in memory to each task's runs, aligned with its gold."""
