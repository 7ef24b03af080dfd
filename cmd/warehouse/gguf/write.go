package main

import (
	"encoding/binary"
	"errors"
	"maps"
	"os"
	"slices"
)

const (
	ggufVersion = 3
	alignment   = 32
)

// GGUF's types of value.
const (
	uint32Type  uint32 = 4
	int32Type   uint32 = 5
	float32Type uint32 = 6
	boolType    uint32 = 7
	stringType  uint32 = 8
	arrayType   uint32 = 9
)

type header []byte

func (h *header) put(values ...any) {
	for _, value := range values {
		if text, ok := value.(string); ok {
			*h = append(binary.LittleEndian.AppendUint64(*h, uint64(len(text))), text...)
		} else {
			*h, _ = binary.Append(*h, binary.LittleEndian, value)
		}
	}
}

func (h *header) putTyped(value any) {
	switch value := value.(type) {
	case uint32:
		h.put(uint32Type, value)
	case float32:
		h.put(float32Type, value)
	case bool:
		h.put(boolType, value)
	case string:
		h.put(stringType, value)
	case []int32:
		h.put(arrayType, int32Type, uint64(len(value)), value)
	case []string:
		h.put(arrayType, stringType, uint64(len(value)))
		for _, text := range value {
			h.put(text)
		}
	}
}

func padding(size int) []byte { return make([]byte, -size&(alignment-1)) }

func write(file string, tensors []tensor, settings map[string]any) error {
	h := header("GGUF")
	h.put(uint32(ggufVersion), uint64(len(tensors)), uint64(len(settings)))
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		h.put(key)
		h.putTyped(settings[key])
	}
	var parts [][]byte
	offset := 0
	for _, t := range tensors {
		h.put(t.name, uint32(len(t.shape)), t.shape, t.kind, uint64(offset))
		parts = append(parts, t.data, padding(len(t.data)))
		offset += len(t.data) + len(padding(len(t.data)))
	}
	out, err := os.Create(file)
	if err != nil {
		return err
	}
	for _, part := range append([][]byte{h, padding(len(h))}, parts...) {
		if err == nil {
			_, err = out.Write(part)
		}
	}
	return errors.Join(err, out.Close())
}
