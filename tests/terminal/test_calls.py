"""The program from a shell: its options, its streams and its exit statuses."""
import json
import unittest

from shell import ShellTest


class Calls(ShellTest):
    def records(self, *arguments, piped=""):
        return [json.loads(line) for line in self.run_quadrat("--json", *arguments, piped=piped).stdout.splitlines()]

    def test_a_failure_stops_the_script_with_its_place(self):
        (self.folder / "a.qd").write_text("print 1\nprint 2 + oops\nprint 3\n")
        run = self.run_quadrat("a.qd")
        self.assertEqual(run.returncode, 1)
        self.assertNotIn("print 3", run.stdout)
        self.assertRegex(run.stderr, r"^a.qd:2:11: error: .*`oops`.*\n  print 2 \+ oops\n {12}\^~~~\n$")

    def test_a_data_file_is_opened_whatever_its_name_holds(self):
        self.write("a3.csv", "x\n3\n")
        for name in ("a{k}.csv", "{k}{k}.csv", "it's \"new\".csv"):
            with self.subTest(name=name):
                self.write(name, "x\n7\n")
                self.assertEqual(self.records("k=3", name, "-e", "print sum(x)")[-1]["values"]["value"], 7)

    def test_keep_going(self):
        run = self.run_quadrat("--keep-going", "-e", "print (1; print 7")
        self.assertEqual(run.returncode, 1)
        self.assertTrue(run.stdout.endswith("7\n"))

    def test_wrong_calls(self):
        for call in (["--nonsense"], ["--threads", "0"], ["--set", "3=4"], ["absent.qd"]):
            with self.subTest(call=call):
                run = self.run_quadrat(*call)
                self.assertEqual((run.returncode, run.stdout), (2, ""))
                self.assertTrue(run.stderr)

    def test_piped_input_is_a_script_after_a_data_file(self):
        (self.folder / "d.csv").write_text("x\n1\n2\n6\n")
        self.assertEqual(self.records("d.csv", piped="print mean(x)\n")[-1]["values"], {"value": 3})

    def test_scripts_share_a_workspace_and_read_beside_themselves(self):
        (self.folder / "lab").mkdir()
        (self.folder / "lab" / "d.csv").write_text("x\n4\n")
        (self.folder / "lab" / "inner.qd").write_text('use "d.csv"\n')
        (self.folder / "lab" / "a.qd").write_bytes(b'\xef\xbb\xbfrun "inner.qd"\r\nscalar k = sum(x)\r\n')
        self.assertEqual(self.records("lab/a.qd", "--set", "by=2.5", "-e", "print k * by")[-1]["values"], {"value": 10})

    def test_a_set_value_keeps_its_leading_zeros(self):
        (self.folder / "007.csv").write_text("x\n4\n5\n")
        self.assertEqual(self.records("--set", "site=007", "-e", 'use "{site}.csv"')[0]["values"]["rows"], 2)

    def test_a_mistyped_level_is_pointed_out(self):
        for statement in ('filter Species != "Setosa"', 'list if row() > 2 & Species in ["Setosa", "virginica"]'):
            notes = self.records("-e", "use iris; " + statement)[-1]["notes"]
            self.assertEqual(notes, ["No row has `Setosa` as its `Species`; did you mean `setosa`?"])

    def test_rows_with_no_group_are_counted(self):
        summary = self.records("-e", "use airquality; let sunny = Solar.R > 200; summary Wind, by=sunny")[-1]
        self.assertEqual(summary["values"]["dropped"], 7)

    def test_an_error_in_an_inner_script_names_that_script(self):
        (self.folder / "inner.qd").write_text("scalar k = 1\n\nprint 1 +* 2\n")
        failed, after = self.records("--keep-going", "-e", 'run "inner.qd"; print exists("k")')
        self.assertEqual((failed["error"]["file"], failed["error"]["line"]), ("inner.qd", 3))
        self.assertEqual(after["values"], {"value": 0})

    def test_a_script_that_runs_itself_is_refused(self):
        (self.folder / "a.qd").write_text('run "a.qd"\nrun "a.qd"\n')
        self.assertIn("itself", self.records("a.qd")[0]["error"]["message"])

    def test_json_keeps_numbers_and_text(self):
        text = 'a\\b\t"é\x1b'
        records = self.records("-e", f"print 0.1 + 0.2; print -1/0; print NA; print '{text}'")
        values = [record["values"]["value"] for record in records]
        self.assertEqual(values, [0.1 + 0.2, "-Inf", None, text])

    def test_time_and_quiet(self):
        record = self.records("--time", "-e", "use cars; lm dist ~ speed, quiet")[1]
        self.assertEqual((record["tables"], record["values"]["n"]), ({}, 50))
        self.assertGreater(record["seconds"], 0)

    def test_control_characters_never_reach_the_terminal(self):
        run = self.run_quadrat("--keep-going", "-e", "print '\x1b[2J'; print `\x1b[2J`")
        self.assertNotIn("\x1b", run.stdout + run.stderr)

    def test_quit_ends_a_script(self):
        self.assertEqual(len(self.records("-e", "print 1; quit; print oops")), 2)

    def test_repeat_gives_the_same_table_on_any_threads(self):
        script = "use cars; s = repeat 3000; sample 50, replace; m = lm dist ~ speed; collect [r2=m$r2]; end; list, data=s"
        one, three = (self.records("--threads", threads, "-e", script)[-1]["tables"] for threads in "13")
        self.assertEqual(one, three)
        self.assertGreater(len({row[0] for row in one["data"]["rows"]}), 2990)


if __name__ == "__main__":
    unittest.main()
