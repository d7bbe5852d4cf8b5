<?php
define('DB_NAME', 'shop');
define('DB_USER', 'shop');
define('DB_PASSWORD', '');
define('DB_HOST', 'localhost:' . getenv('STORE_DATABASE'));
define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', getenv('STORE_URL'));
define('WP_SITEURL', WP_HOME);
define('WP_DEFAULT_THEME', 'bare');
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
define('AUTOMATIC_UPDATER_DISABLED', true);
$table_prefix = 'wp_';

$_SERVER['HTTPS'] = 'on';
$_SERVER['HTTP_HOST'] = substr(WP_HOME, strlen('https://'));
// PHP's own server sets these unlike one with rewrite rules.
$_SERVER['SCRIPT_NAME'] = $_SERVER['PHP_SELF'] = '/index.php';
unset($_SERVER['PATH_INFO']);

require_once ABSPATH . 'wp-settings.php';
