package celenv

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

func hashFunctions() []cel.EnvOption {
	overload := cel.Overload("sha256_string", []*cel.Type{cel.StringType}, cel.StringType, cel.UnaryBinding(hexSHA256))
	return []cel.EnvOption{cel.Function("sha256", overload)}
}

func hexSHA256(text ref.Val) ref.Val {
	sum := sha256.Sum256([]byte(textOf(text)))
	return types.String(hex.EncodeToString(sum[:]))
}
