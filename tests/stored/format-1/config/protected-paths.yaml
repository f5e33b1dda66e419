protected_paths: [infra/, db/schema.sql, "*.gen.cs"]
