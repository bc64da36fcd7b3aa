# Sourced from the project's folder: builds the test environment if it is missing or out of date,
# and defines `in_environment COMMAND...`. `conda_tool` is empty where only a venv, without R, can be made.
conda_tool=$(type -P micromamba || type -P mamba || type -P conda || true)
prefix="$PWD/.env/$([ -n "$conda_tool" ] && echo conda || echo venv)"

in_environment() (
  # Another R's or Python's settings must not reach this one.
  unset R_HOME R_LIBS R_LIBS_USER RETICULATE_PYTHON PYTHONPATH VIRTUAL_ENV
  export PATH="$prefix/bin:$PATH" CONDA_PREFIX="$prefix"
  set +u
  for script in "$prefix"/etc/conda/activate.d/{deno,quarto}*.sh; do
    [ ! -f "$script" ] || source "$script"
  done
  "$@"
)

wanted=$(cat environment.yml pyproject.toml | cksum)
if [ "$(cat "$prefix/built" 2>/dev/null)" != "$wanted" ]; then
  rm -rf "$prefix"
  case "$conda_tool" in
    "") python3 -m venv "$prefix" ;;
    *micromamba) "$conda_tool" create --yes --quiet --prefix "$prefix" --file environment.yml ;;
    *) "$conda_tool" env create --quiet --prefix "$prefix" --file environment.yml ;;
  esac
  in_environment python -m pip install --quiet --editable ".[test,lint]"
  echo "$wanted" > "$prefix/built"
fi
