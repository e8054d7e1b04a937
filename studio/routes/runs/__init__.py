"""The API of runs: `forms` and `queries` check what a request says, and `serializers` say what it gets."""
