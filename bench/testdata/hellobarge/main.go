// Command hellobarge prints a greeting from a new database, and how long that took.
package main

import (
	"database/sql"
	"fmt"
	"log"
	"time"

	_ "github.com/barge/barge"
)

func main() {
	start := time.Now()
	db, err := sql.Open("barge", ":memory:")
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	var greeting string
	if err := db.QueryRow("SELECT 'hel' || $1", "lo").Scan(&greeting); err != nil {
		log.Fatal(err)
	}
	fmt.Println(greeting, time.Since(start).Nanoseconds())
	_, _ = fmt.Scanln() // lets the benchmark read the size of the process
}
