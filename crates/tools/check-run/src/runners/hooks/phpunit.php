<?php

// PHP runs this before every script. If that is PHPUnit, it adds options to its command line.

declare(strict_types=1);

(static function (): void {
    $hooks = getenv('ADL_TESTS');
    $words = $_SERVER['argv'] ?? [''];
    $line = ' ' . implode(' ', $words) . ' ';
    $runsNoTests = preg_match('/ (--version|--help|-h|--list-\S+|--migrate-configuration) /', $line);
    if (!$hooks || $runsNoTests || !preg_match('/^phpunit(-[\d.]+)?(\.phar)?$/', basename($words[0]))) {
        return;
    }
    putenv('ADL_TESTS');
    unset($_SERVER['ADL_TESTS'], $_ENV['ADL_TESTS']);
    $wanted = json_decode((string) file_get_contents("$hooks/wanted.json"), true);
    $record = "$hooks/records/phpunit/" . uniqid('', true);
    mkdir($record);

    $config = preg_match('/ (?:-c|--configuration)[ =](\S+)/', $line, $found) ? $found[1] : '';
    $configs = array_filter([$config, 'phpunit.xml', 'phpunit.xml.dist', 'phpunit.dist.xml'], 'is_file');
    $settings = $configs ? (string) file_get_contents(reset($configs)) : '';
    if ($wanted['keep_going']) {
        $words = preg_grep('/^--stop-on-/', $words, PREG_GREP_INVERT);
    }
    $stops = preg_grep('/^--stop-on-/', $words) || preg_match('/stopOn\w+="true"/', $settings);

    // PHPUnit writes one JUnit file. If the project names its own, that one is copied.
    $report = "$record/report";
    if (preg_match('/ --log-junit[ =](\S+)/', $line, $found)) {
        $report = $found[1][0] === '/' ? $found[1] : getcwd() . "/$found[1]";
    } elseif (preg_match('/^\s*<junit outputFile="([^"\/][^"]*)"/m', preg_replace('/<!--.*?-->/s', '', $settings), $found)) {
        $report = dirname(realpath(reset($configs))) . "/$found[1]";
    }
    is_file($report) && unlink($report);
    $added = strpos($line, ' --log-junit') === false ? ['--log-junit', $report] : [];
    if ($wanted['only'] && strpos($line, ' --filter') === false) {
        $class = static function (array $pick): string {
            return preg_quote(pathinfo($pick['file'], PATHINFO_FILENAME), '/');
        };
        array_push($added, '--filter', '/\b(' . implode('|', array_map($class, $wanted['only'])) . ')::/');
        touch("$record/narrowed");
    }
    array_splice($words, 1, 0, $added);
    $GLOBALS['argv'] = $_SERVER['argv'] = $words;
    $GLOBALS['argc'] = $_SERVER['argc'] = count($words);

    $process = getmypid();
    $end = static function () use ($process, $record, $report, $stops, $wanted): void {
        if (getmypid() !== $process) {
            return;
        }
        $xml = is_file($report) ? (string) file_get_contents($report) : '';
        file_put_contents("$record/report", $xml);
        $error = error_get_last();
        if ($error && $error['type'] & (E_ERROR | E_PARSE | E_COMPILE_ERROR)) {
            // PHPUnit throws an error of its own, which tells of the first one.
            $file = preg_match('/ in (\/.+?\.php):\d+$/m', $error['message'], $found) ? $found[1] : $error['file'];
            file_put_contents("$record/unloaded", "$file\n{$error['message']}");
            return;
        }
        $hasFailed = preg_match('/<(failure|error)\b/', $xml);
        if ($hasFailed && $stops) {
            touch("$record/fail_fast");
        } elseif ($hasFailed && $wanted['keep_going']) {
            touch("$record/kept_going");
            exit(0);
        } elseif ($xml && $wanted['only'] && strpos($xml, '<testcase') === false) {
            exit(0);
        }
    };
    // Registered at the end, so that it comes after the project's own.
    register_shutdown_function('register_shutdown_function', $end);
})();
