package inventoryfmt_test

import (
	"context"
	"fmt"
	"log"

	"shevek/inventoryfmt"
)

func Example() {
	inv, err := inventoryfmt.Load(context.Background(), inventoryfmt.Options{}, "testdata/hosts.ini")
	if err != nil {
		log.Fatal(err)
	}
	hosts, err := inv.Hosts("prod:!web02")
	if err != nil {
		log.Fatal(err)
	}
	vars, err := inv.Vars(hosts[0])
	fmt.Println(hosts, inv.Groups(), inv.Children("prod"))
	fmt.Printf("%#v %v\n", vars, err)
	// Output:
	// [web01 web03] [all ungrouped web prod] [web]
	// map[string]interface {}{"ports":[]interface {}{80, 443}, "tier":"front"} <nil>
}
