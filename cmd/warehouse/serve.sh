#!/usr/bin/env bash
# Serves a pinned model on loopback, for as long as a command runs. It adds -model and -base-url to that command.
# Usage, from the repository's root: serve.sh CACHE ollama|llama.cpp COMMAND...
set -euo pipefail

cache=$1
server=$2
shift 2
repository=ibm-granite/granite-3.3-2b-instruct
revision=707f574c62054322f6b5b04b6d075f0a8f05e0f0
name=${repository#*/}
address=127.0.0.1:${PORT:-8089}
llama=$cache/llama.cpp-9222
ollama=$cache/ollama-0.24.0

# Each server's fastest form of the model, with four games at once on two cores.
case $server in
  ollama) quantisation=F16 ;;
  llama.cpp) quantisation=Q8_0 ;;
  *) echo "the server is ollama or llama.cpp, not $server" >&2; exit 2 ;;
esac
model=$cache/$name-${revision:0:8}-$quantisation.gguf

need() {
  [[ -d $1/bin ]] || micromamba create -q -y -p "$1" --override-channels -c conda-forge "$2"
}

make_model() {
  mkdir -p "$model.parts"
  for file in config.json tokenizer.json tokenizer_config.json model-0000{1,2}-of-00002.safetensors; do
    [[ -f $model.parts/$file ]] && continue
    curl --fail --location --output "$model.parts/download" "https://huggingface.co/$repository/resolve/$revision/$file"
    mv "$model.parts/download" "$model.parts/$file"
  done
  go run ./cmd/warehouse/gguf "$model.parts" "$model.parts/whole.gguf"
  "$llama/bin/llama-quantize" "$model.parts/whole.gguf" "$model.parts/ready.gguf" $quantisation >"$model.log" 2>&1
  mv "$model.parts/ready.gguf" "$model"
  rm -r "$model.parts"
}

# start READY COMMAND... runs a server until this script ends, and waits for its log to say READY.
start() {
  : >"$model.log"
  "${@:2}" >"$model.log" 2>&1 &
  pid=$!
  trap 'kill $pid' EXIT
  until grep -q "$1" "$model.log"; do
    kill -0 $pid 2>/dev/null || { trap - EXIT; tail "$model.log" >&2; exit 1; }
    sleep 1
  done
}

start_ollama() {
  need "$ollama" 'ollama=0.24.0=cpu*'
  # A home of its own keeps it from the user's models and settings.
  local command=(env -i HOME="$ollama/home" OLLAMA_HOST="$address" OLLAMA_NO_CLOUD=1 OLLAMA_NUM_PARALLEL=4 OLLAMA_CONTEXT_LENGTH=8192 "$ollama/bin/ollama")
  mkdir -p "$ollama/home"
  start 'Listening on' "${command[@]}" serve
  cat >"$model.modelfile" <<END
FROM ./${model##*/}
TEMPLATE """<|start_of_role|>system<|end_of_role|>You are Granite, developed by IBM. You are a helpful AI assistant.<|end_of_text|>
{{ range .Messages }}<|start_of_role|>{{ .Role }}<|end_of_role|>{{ .Content }}<|end_of_text|>
{{ end }}<|start_of_role|>assistant<|end_of_role|>"""
PARAMETER repeat_penalty 1
END
  "${command[@]}" create "$name" --file "$model.modelfile" >&2
}

need "$llama" 'llama.cpp=9222=cpu*'
[[ -f $model ]] || make_model
if [[ $server == ollama ]]; then
  start_ollama
else
  start 'server is listening' "$llama/bin/llama-server" --model "$model" --host "${address%:*}" --port "${address#*:}" \
    --offline --no-ui --parallel 4 --ctx-size 32768 --threads "$(nproc)"
fi
"$@" -model "$name" -base-url "http://$address/v1"
