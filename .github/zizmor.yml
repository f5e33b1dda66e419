rules:
  # An environment would be one more thing for every repository to set up. Each job is handed only
  # its own secrets by the workflow that calls it.
  secrets-outside-env:
    ignore: [job.yml]
