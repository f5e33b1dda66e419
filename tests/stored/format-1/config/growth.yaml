budget:
  src: 350
  test: 350
classes:
  src: [tools/]
  test: [checks/]
  docs: [manual/]
  generated: ["*.out"]
