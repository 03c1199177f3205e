<?php
// For each path on stdin, print each function's path, the line of its name and its last line, from PHP's own tokens.

while (($line = fgets(STDIN)) !== false) {
    $path = rtrim($line, "\n");
    $all = PhpToken::tokenize(file_get_contents($path), TOKEN_PARSE);
    $tokens = array_values(array_filter($all, fn ($token) => !$token->isIgnorable()));
    $open = [];  // for each open brace, the line of the function's name, or null
    $name = null;
    foreach ($tokens as $at => $token) {
        if ($token->is(T_FUNCTION)) {
            $next = $tokens[$at + ($tokens[$at + 1]->text === '&' ? 2 : 1)];
            $name = $next->is(T_STRING) ? $next->line : null;
        } elseif ($token->is([ord('{'), T_CURLY_OPEN, T_DOLLAR_OPEN_CURLY_BRACES])) {
            $open[] = $name;
            $name = null;
        } elseif ($token->is(ord(';'))) {
            $name = null;
        } elseif ($token->is(ord('}')) && ($first = array_pop($open))) {
            echo "$path\t$first\t$token->line\n";
        }
    }
}
