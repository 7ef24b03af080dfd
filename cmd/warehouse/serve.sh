#!/usr/bin/env bash
# Serves a pinned model with llama.cpp on loopback, for as long as a command runs. It adds -model and -base-url to that command.
# Usage, from the repository's root: serve.sh CACHE COMMAND...
set -euo pipefail

llama=$1/llama.cpp-9222
repository=HuggingFaceTB/SmolLM2-360M-Instruct
revision=a10cc1512eabd3dde888204e902eca88bddb4951
# conda-forge's build uses no AVX, and there the 4-bit forms are several times slower.
quantisation=Q8_0
model=$1/${repository#*/}-${revision:0:8}-$quantisation.gguf
port=${PORT:-8089}
shift

[[ -x $llama/bin/llama-server ]] || micromamba create -q -y -p "$llama" --override-channels -c conda-forge 'llama.cpp=9222=cpu*'

if [[ ! -f $model ]]; then
  mkdir -p "$model.parts"
  for file in config.json tokenizer.json tokenizer_config.json model.safetensors; do
    [[ -f $model.parts/$file ]] && continue
    curl --fail --location --output "$model.parts/download" "https://huggingface.co/$repository/resolve/$revision/$file"
    mv "$model.parts/download" "$model.parts/$file"
  done
  go run ./cmd/warehouse/gguf "$model.parts" "$model.parts/whole.gguf"
  "$llama/bin/llama-quantize" "$model.parts/whole.gguf" "$model.parts/small.gguf" $quantisation >"$model.log" 2>&1
  mv "$model.parts/small.gguf" "$model"
  rm -r "$model.parts"
fi

"$llama/bin/llama-server" --model "$model" --host 127.0.0.1 --port "$port" --offline --no-ui \
  --parallel 4 --ctx-size 32768 --threads "$(nproc)" --temp 0 >"$model.log" 2>&1 &
server=$!
trap 'kill $server' EXIT
until grep -q 'server is listening' "$model.log"; do
  kill -0 $server 2>/dev/null || { trap - EXIT; tail "$model.log" >&2; exit 1; }
  sleep 1
done
"$@" -model "${repository#*/}" -base-url "http://127.0.0.1:$port/v1"
