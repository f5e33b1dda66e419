checks:
  test:
    command: bash test.sh
