package host

import (
	"context"
	"encoding/asn1"
	"encoding/pem"
	"math/big"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/simutil"
)

// runOpenSSL models dhparam BITS. The number has that size and is no prime, which would take minutes.
func runOpenSSL(_ context.Context, p machine.Process) int {
	bits := simutil.Number(p.Args[len(p.Args)-1])
	if len(p.Args) != 3 || p.Args[1] != "dhparam" || bits < 512 || bits > 10000 {
		return p.NotModelled()
	}
	data, err := asn1.Marshal([]*big.Int{new(big.Int).Lsh(big.NewInt(1), uint(bits-1)), big.NewInt(2)})
	return p.Check(err) | p.Print(string(pem.EncodeToMemory(&pem.Block{Type: "DH PARAMETERS", Bytes: data})))
}
